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
