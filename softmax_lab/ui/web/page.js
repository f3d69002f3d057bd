// Streamlit puts an open popover at the end of the page, so Tab from its button would pass every other control first.
document.onkeydown = (event) => {
  if (event.key !== "Tab" || event.shiftKey) return;
  if (!event.target.matches("[data-testid=stPopoverButton][aria-expanded=true]")) return;
  const controls = document.querySelectorAll("[data-testid=stPopoverBody] :is(a, button, input, textarea)");
  const first = [...controls].find((control) => control.tabIndex >= 0 && !control.disabled && control.offsetParent);
  if (!first) return;
  event.preventDefault();
  first.focus();
};

// Streamlit adds an entry to the history whenever the link changes, so Back would have to pass every slider move.
history.pushState = (state, title, url) => {
  const stays = new URL(url, location.href).pathname === location.pathname;
  History.prototype[stays ? "replaceState" : "pushState"].call(history, state, title, url);
};

// A download is fetched in place, so that its button can show that the file is being made, or why there is none.
document.onclick = async (event) => {
  const link = event.target.closest('a[href^="/download/"]');
  if (!link) return;
  event.preventDefault();
  if (link.ariaBusy || link.hasAttribute("disabled")) return;
  link.ariaBusy = "true";
  try {
    const response = await fetch(link.href);
    if (!response.ok) return showRefusal(await response.text());
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    const address = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href: address, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(address), 60_000);
  } catch {
    showRefusal("The download failed, because the server could not be reached.");
  } finally {
    link.ariaBusy = null;
  }
};

function showRefusal(text) {
  const note = Object.assign(document.createElement("p"), { className: "lab-refusal", role: "alert", textContent: text });
  document.body.append(note);
  setTimeout(() => note.remove(), 8000);
}

// The button at the foot of a lesson leads to the head of the next.
document.body.onclick = ({ target }) => {
  if (target.closest(".st-key-next_lesson button")) document.querySelector(".stMain").scrollTo(0, 0);
};

// In a presentation, keys press the page's own buttons. A focused control keeps the arrows, but not a clicker's keys.
window.labPresenting ??= listenForPresenting();

function listenForPresenting() {
  const [back, on] = [[".st-key-previous button", ".lab-back"], [".st-key-next button", ".lab-next"]];
  const buttons = { ArrowLeft: back, PageUp: back, ArrowRight: on, PageDown: on, Escape: [".st-key-presenting button"] };
  const presenting = () => document.querySelector(".st-key-presenting");
  const press = (event) => {
    if (!presenting() || !(event.key in buttons) || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key.startsWith("Arrow") && event.target.matches("input, textarea, select, [role=slider], [role=radio]")) return;
    const shown = buttons[event.key].flatMap((selector) => [...document.querySelectorAll(selector)]).find((button) => button.offsetParent);
    event.preventDefault();
    event.stopPropagation();
    shown?.click();
  };
  const giveArrowsBack = ({ target }) => {
    if (presenting() && !target.closest("select, [data-testid=stSelectbox], [data-testid=stNumberInput]")) setTimeout(() => document.activeElement.blur(), 50);
  };
  window.addEventListener("keydown", press, true);
  window.addEventListener("pointerup", giveArrowsBack, true);
  return true;
}
