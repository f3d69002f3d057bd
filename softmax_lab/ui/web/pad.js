// A surface for mouse, touch, pen and keyboard. Positions are [x, y] in heights of the pad, from its top left corner.
//
// The scene: about, hint, aspect, confirmed (the last stroke taken), tool (pen, paint, erase or probe), radius, brush,
// and any of picture, lines, axes, field, groups and probe. With fleeting, the lines are an example: they are pale,
// and hidden while the visitor draws.
// The back canvas shows the scene. The front one shows the strokes that the server has not confirmed yet.

const { paint, unpack } = await import(new URL("lab/plot.js", document.baseURI).href);

const TAU = 2 * Math.PI;
const SPRAY_MS = 45; // between points while the pointer rests
const CLICK_MS = 250; // a shorter press paints one point
const EXAMPLE_INK = "#8a909c";
const KEY_STEP = 0.04;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const pairs = (flat) => Array.from({ length: flat.length / 2 }, (_, i) => [flat[2 * i], flat[2 * i + 1]]);
const distance = ([x, y], [u, v]) => Math.hypot(x - u, y - v);

const star = (corners, turn, outer, inner = outer) =>
  Array.from({ length: corners }, (_, i) => {
    const [angle, reach] = [TAU * (turn + i / corners), i % 2 ? inner : outer];
    return [reach * Math.sin(angle), -reach * Math.cos(angle)];
  });
const MARKERS = {
  circle: star(12, 0, 1),
  square: star(4, 1 / 8, 1.25),
  diamond: star(4, 0, 1.35),
  "triangle-up": star(3, 0, 1.4),
  cross: star(8, 0, 1.55, 0.6),
  x: star(8, 1 / 8, 1.55, 0.6),
  "triangle-down": star(3, 1 / 2, 1.4),
};

function line(ctx, places, width, colour, opacity = 1) {
  Object.assign(ctx, { lineWidth: width, strokeStyle: colour, globalAlpha: opacity, lineCap: "round", lineJoin: "round" });
  ctx.beginPath();
  ctx.moveTo(places[0][0] + 1e-4, places[0][1]); // so that a tap leaves a dot
  for (const [x, y] of places) ctx.lineTo(x, y);
  ctx.stroke();
  ctx.globalAlpha = 1;
}

/** Stamped from one small image, which is far quicker than filling thousands of outlines. */
function dots(ctx, places, { colour, marker }, size, paper) {
  const side = Math.ceil(4 * size * ctx.canvas.height);
  const stamp = Object.assign(document.createElement("canvas"), { width: side, height: side }).getContext("2d");
  stamp.setTransform(side / 4, 0, 0, side / 4, side / 2, side / 2);
  for (const [x, y] of MARKERS[marker]) stamp.lineTo(x, y);
  stamp.closePath();
  Object.assign(stamp, { fillStyle: colour, strokeStyle: paper, lineWidth: 0.4, lineJoin: "round" });
  stamp.stroke();
  stamp.fill();
  for (const [x, y] of places) ctx.drawImage(stamp.canvas, x - 2 * size, y - 2 * size, 4 * size, 4 * size);
}

function regions(ctx, { field, aspect }, { pixels }) {
  const { canvas, lines } = paint(field);
  ctx.drawImage(canvas, 0, 0, aspect, 1);
  for (const { path, colour, width } of lines) {
    const stretched = new Path2D();
    stretched.addPath(new Path2D(path), { a: aspect });
    Object.assign(ctx, { lineWidth: width / pixels, strokeStyle: colour, lineCap: "round" }).stroke(stretched);
  }
}

function axes(ctx, { axes: { names, corner: [left, top], height }, aspect }, { ink, font, pixels }) {
  const decade = 10 ** Math.floor(Math.log10(height / 6));
  const step = decade * [1, 2, 5, 10].find((times) => times * decade >= height / 7);
  const ticks = (low, high) =>
    Array.from({ length: Math.floor(high / step) - Math.ceil(low / step) + 1 }, (_, i) => (Math.ceil(low / step) + i) * step);
  const write = (words, x, y, textAlign) => {
    ctx.save();
    ctx.scale(1 / pixels, 1 / pixels);
    Object.assign(ctx, { font: `12px ${font}`, fillStyle: ink, globalAlpha: 0.65, textAlign, textBaseline: "middle" });
    ctx.fillText(words, x, y);
    ctx.restore();
  };
  const number = (value) => String(Number(value.toPrecision(6))).replace("-", "−");
  for (const value of ticks(left, left + aspect * height)) {
    const x = (value - left) / height;
    line(ctx, [[x, 0], [x, 1]], 1 / pixels, ink, 0.08);
    if (x * pixels > 30 && (aspect - x) * pixels > 36) write(number(value), x * pixels, pixels - 11, "center");
  }
  for (const value of ticks(top - height, top)) {
    const y = (top - value) / height;
    line(ctx, [[0, y], [aspect, y]], 1 / pixels, ink, 0.08);
    if (y * pixels > 28 && (1 - y) * pixels > 22) write(number(value), 7, y * pixels, "left");
  }
  write(names[0], aspect * pixels - 8, pixels - 11, "right");
  write(names[1], 7, 13, "left");
}

function probe(ctx, places, { ink, paper, pixels }) {
  line(ctx, places, 2 / pixels, ink);
  line(ctx, places.slice(-1), 14 / pixels, ink);
  line(ctx, places.slice(-1), 8 / pixels, paper);
}

class Pad {
  waiting = []; // strokes that were sent and not yet confirmed
  stroke = null; // the one under way
  arrows = new Set(); // the keys that are held down

  constructor(element) {
    this.element = element;
    [this.back, this.front] = [...element.querySelectorAll("canvas")].map((canvas) => canvas.getContext("2d"));
    element.onpointerdown = (event) => this.press(event);
    element.onpointermove = (event) => this.move(event);
    element.onpointerup = element.onpointercancel = (event) => this.lift(event.pointerId);
    element.onkeydown = (event) => this.type(event);
    element.onkeyup = (event) => this.arrows.delete(event.key);
    element.onfocus = () => this.drawFront();
    element.onblur = () => (this.arrows.clear(), this.lift("keys"), this.drawFront());
    element.onpointerleave = () => ((this.pointer = null), this.drawFront());
    element.oncontextmenu = (event) => this.stroke && event.preventDefault(); // a long touch is a spray
    this.resizer = new ResizeObserver(() => this.draw());
    this.resizer.observe(element);
  }

  show(scene, send) {
    Object.assign(this, { scene, send, waiting: this.waiting.filter(({ number }) => number > scene.confirmed) });
    this.element.style.setProperty("--aspect", scene.aspect);
    this.element.setAttribute("aria-label", scene.about);
    this.draw();
    this.element.dataset.waiting = this.waiting.length;
  }

  place({ clientX, clientY }) {
    const { left, top, height } = this.element.getBoundingClientRect();
    return [(clientX - left) / height, (clientY - top) / height];
  }

  inside = ([x, y]) => x >= 0 && y >= 0 && x <= this.scene.aspect && y <= 1;
  within = ([x, y]) => [Math.min(Math.max(x, 0), this.scene.aspect), Math.min(Math.max(y, 0), 1)];

  /** Where the keyboard's pen is. */
  get caret() {
    return this.typed ?? [this.scene.aspect / 2, 0.5];
  }

  begin(id, place) {
    this.last = place;
    this.stroke = { id, places: [place], tool: this.scene.tool, brush: this.scene.brush };
  }

  press(event) {
    if (event.button !== 0) return;
    this.lift("keys");
    if (this.stroke) return; // a second finger
    this.element.setPointerCapture(event.pointerId);
    this.begin(event.pointerId, (this.pointer = this.place(event)));
    const began = performance.now();
    const rest = () => performance.now() - began > CLICK_MS && (this.spray(this.last), this.drawFront());
    if (this.stroke.tool === "paint") this.timer = setInterval(rest, SPRAY_MS);
    this.drawFront();
  }

  type(event) {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (key !== "z" || event.shiftKey) return;
      document.querySelector(".st-key-undo button").click();
    } else if (key in ARROWS) {
      const step = event.shiftKey ? KEY_STEP / 4 : KEY_STEP;
      for (const held of this.arrows.add(key)) this.typed = this.within(this.caret.map((at, i) => at + step * ARROWS[held][i]));
      if (this.stroke?.id === "keys") this.extend(this.caret);
    } else if (key === " " || key === "Enter") {
      if (!event.repeat) this.stroke ? this.lift("keys") : this.begin("keys", this.caret);
    } else return;
    event.preventDefault();
    this.drawFront();
  }

  move(event) {
    if (this.stroke && this.stroke.id !== event.pointerId) return;
    const events = event.getCoalescedEvents?.() ?? [];
    for (const sample of events.length ? events : [event]) {
      this.pointer = this.place(sample);
      if (this.stroke) this.extend(this.pointer);
    }
    this.drawFront();
  }

  extend(to) {
    const [from, gap] = [this.last, distance(this.last, to)];
    if (gap < (this.stroke.tool === "paint" ? 0.012 : 0.004)) return;
    this.last = to;
    if (this.stroke.tool !== "paint") return this.stroke.places.push(this.within(to));
    for (let t = 1; t > 0; t -= 0.016 / gap) this.spray(from.map((start, i) => start + t * (to[i] - start)));
  }

  spray([x, y]) {
    const [angle, reach] = [TAU * Math.random(), this.scene.radius * Math.random() ** 0.7];
    const place = [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
    if (this.inside(place)) this.stroke.places.push(place);
  }

  lift(id) {
    if (this.stroke?.id !== id) return;
    clearInterval(this.timer);
    this.number = Math.max(this.number ?? 0, this.scene.confirmed) + 1;
    this.waiting.push({ ...this.stroke, number: this.number });
    this.stroke = null;
    this.element.dataset.waiting = this.waiting.length;
    this.send(this.waiting.map(({ number, places }) => ({ number, places })));
  }

  /** Blank a canvas at the screen's resolution, with the pad's height as its unit. */
  wipe(ctx) {
    const height = Math.round(this.look.pixels * devicePixelRatio);
    const width = Math.round(height * this.scene.aspect);
    if (ctx.canvas.height !== height || ctx.canvas.width !== width) Object.assign(ctx.canvas, { width, height });
    ctx.setTransform(height, 0, 0, height, 0, 0);
    ctx.clearRect(0, 0, this.scene.aspect + 1, 1);
  }

  draw() {
    const { back, scene, element } = this;
    const style = getComputedStyle(element);
    const [paper, accent] = ["background", "primary"].map((name) => style.getPropertyValue(`--st-${name}-color`));
    const look = (this.look = { ink: style.color, font: style.fontFamily, paper, accent, pixels: element.clientHeight });
    if (!look.pixels) return;
    element.style.backgroundImage = scene.picture ? `url(${scene.picture})` : "";
    this.wipe(back);
    if (scene.field) regions(back, scene, look);
    if (scene.axes) axes(back, scene, look);
    const groups = (scene.groups ?? []).map((group) => [group, pairs(unpack(group.places))]);
    const count = groups.reduce((sum, [, places]) => sum + places.length, 0);
    look.dot = (count > 2000 ? 2.2 : look.pixels < 350 ? 3 : 4) / look.pixels;
    for (const [group, places] of groups) dots(back, places, group, look.dot, paper);
    for (const places of scene.lines ?? []) line(back, places, 2 * scene.radius, scene.fleeting ? EXAMPLE_INK : look.ink);
    if (scene.probe) probe(back, scene.probe, look);
    this.drawFront();
  }

  drawFront() {
    const { front, scene, look } = this;
    if (!look.pixels) return;
    const strokes = [...this.waiting, ...(this.stroke ? [this.stroke] : [])];
    this.element.querySelector("p").textContent = strokes.length ? "" : scene.hint;
    this.back.canvas.style.opacity = scene.fleeting && strokes.length ? 0 : 1;
    this.wipe(front);
    for (const { tool, places, brush } of strokes) {
      if (tool === "paint") dots(front, places, brush, look.dot, look.paper);
      else if (tool === "probe") probe(front, places, look);
      else line(front, places, 2 * scene.radius, tool === "pen" ? look.ink : look.paper, tool === "pen" ? 1 : 0.8);
    }
    const caret = this.element.matches(":focus-visible") && this.caret;
    const centre = caret || this.pointer;
    if (centre && ["paint", "erase"].includes(scene.tool)) {
      const ring = star(48, 0, scene.radius).map(([x, y]) => [x + centre[0], y + centre[1]]);
      line(front, [...ring, ring[0]], 1 / look.pixels, look.ink, 0.5);
    }
    if (caret) line(front, [caret], 12 / look.pixels, look.accent);
    if (caret && !this.stroke) line(front, [caret], 7 / look.pixels, look.paper);
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const element = parentElement.querySelector(".lab-pad");
  element.pad ??= new Pad(element);
  element.pad.show(JSON.parse(data.scene), (strokes) => setTriggerValue("strokes", strokes));
  return () => setTimeout(() => element.isConnected || (element.pad.resizer.disconnect(), clearInterval(element.pad.timer)));
}
