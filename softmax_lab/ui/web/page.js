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
