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
