// The confusion matrix as a grid: one stop for the Tab key, arrow keys between cells, and Enter or a click to open one.

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export default function ({ parentElement, data, setTriggerValue }) {
  const element = parentElement.querySelector(".lab-confusion");
  if (element.shown !== data.table) element.innerHTML = element.shown = data.table;

  function choose(chosen) {
    for (const button of element.querySelectorAll("button")) {
      button.tabIndex = button === chosen ? 0 : -1;
      button.parentElement.ariaSelected = button === chosen;
    }
  }

  choose(element.querySelector(`[data-cell="${data.chosen}"]`) ?? element.querySelector("button"));
  element.onclick = ({ target }) => {
    const button = target.closest("button");
    if (!button) return;
    choose(button);
    setTriggerValue("cell", button.dataset.cell.split(",").map(Number));
  };
  element.onkeydown = (event) => {
    const [move, cell] = [MOVES[event.key], event.target.closest("td")];
    if (!move || !cell) return;
    event.preventDefault();
    const row = cell.closest("tbody").rows[cell.parentElement.sectionRowIndex + move[0]];
    const next = row?.cells[cell.cellIndex + move[1]]?.querySelector("button");
    if (!next) return;
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
}
