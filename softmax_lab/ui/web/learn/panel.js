// What the hands-on panels share: making elements, writing numbers, and dragging by mouse, touch and keyboard.

const GLYPHS = ["●", "■", "◆"]; // the markers of the first three classes, as in every figure
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const fixed = (value, digits) => value.toFixed(digits).replace(/^-(?=0\.0*$)/, "").replace("-", "−");
const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** A new last child of `parent`, in the parent's namespace, with the given attributes and text. */
function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  element.textContent = text;
  return parent.appendChild(set(element, attributes));
}

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** Name each class beside its marker, in its colour. */
function addLegend(parent, classes, colours) {
  classes.forEach((name, label) => add(add(parent, "span", {}, name), "i", { style: `color: ${colours[label]}` }, GLYPHS[label]));
}

/**
 * Let `handle` be dragged over `surface`. `moveTo` gets the pointer's place as shares of the surface, from its lower
 * left. `nudge` gets an arrow key's direction as (right, up), each −1, 0 or 1, or five times that with Shift.
 */
function makeDraggable(handle, surface, moveTo, nudge) {
  const follow = (event) => {
    const box = surface.getBoundingClientRect();
    moveTo((event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height);
  };
  handle.tabIndex = 0;
  handle.classList.add("lab-draggable");
  handle.onpointerdown = (event) => {
    handle.setPointerCapture(event.pointerId);
    follow(event);
  };
  handle.onpointermove = (event) => handle.hasPointerCapture(event.pointerId) && follow(event);
  handle.onkeydown = (event) => {
    if (!(event.key in ARROW_KEYS)) return;
    event.preventDefault();
    nudge(...ARROW_KEYS[event.key].map((direction) => direction * (event.shiftKey ? 5 : 1)));
  };
}
