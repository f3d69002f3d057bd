// Draws the figures that softmax_lab.reporting builds, in the colours of the page around them.

const TOUCH = matchMedia("(hover: none)").matches; // a drag then scrolls the page, and a toolbar would always be in the way
const CONFIG = {
  displayModeBar: TOUCH ? false : "hover",
  displaylogo: false,
  showSendToCloud: false,
  responsive: false,
  plotGlPixelRatio: window.devicePixelRatio,
  modeBarButtonsToRemove: ["toImage", "select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d", "resetCameraLastSave3d"],
};
const TEXT_SIZE = 13; // in pixels, unless the page sets --lab-chart-text
const ON_PAPER = {
  "@ink": "rgb(29,36,51)",
  "@muted": "rgba(29,36,51,0.62)",
  "@faint": "rgba(29,36,51,0.11)",
  "@paper": "#ffffff",
  "@accent": "#2b62c9",
};

/** The theme's colours, by the names that figures use for them, and its font. */
export function palette(element) {
  const style = getComputedStyle(element);
  const [red, green, blue] = style.color.match(/[\d.]+/g).map(Number);
  const ink = (opacity) => `rgba(${red},${green},${blue},${opacity})`;
  return {
    "@ink": ink(1),
    "@muted": ink(0.62),
    "@faint": ink(0.11),
    "@paper": style.getPropertyValue("--st-background-color").trim() || "#ffffff",
    "@accent": style.getPropertyValue("--st-primary-color").trim() || "#3b5bdb",
    font: style.fontFamily,
    textSize: parseFloat(style.getPropertyValue("--lab-chart-text")) || TEXT_SIZE,
  };
}

/** The Plotly template for a palette. */
function template(colours) {
  const clear = "rgba(0,0,0,0)";
  const lines = { gridcolor: colours["@faint"], linecolor: colours["@faint"], zerolinecolor: colours["@faint"] };
  const flat = { ...lines, automargin: true, title: { standoff: 8 }, tickfont: { color: colours["@muted"] } };
  const deep = { ...lines, gridcolor: "rgb(150,150,150)", showbackground: false, showspikes: false, title: { font: { size: colours.textSize - 1 } } };
  return {
    layout: {
      font: { family: colours.font, size: colours.textSize, color: colours["@ink"] },
      paper_bgcolor: clear,
      plot_bgcolor: clear,
      margin: { l: 8, r: 8, t: 8, b: 8 },
      xaxis: flat,
      yaxis: flat,
      dragmode: TOUCH ? false : "zoom",
      scene: { dragmode: "turntable", xaxis: deep, yaxis: deep, zaxis: deep },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", bgcolor: clear },
      hoverlabel: { bgcolor: colours["@paper"], font: { color: colours["@ink"] }, namelength: -1 },
      modebar: { bgcolor: clear, color: colours["@muted"], activecolor: colours["@ink"] },
    },
  };
}

const ARRAYS = { f4: Float32Array, f8: Float64Array, i4: Int32Array, i2: Int16Array, i1: Int8Array, u1: Uint8Array };

/** An array that `style.to_json` packed: its numbers in one typed array, with a `shape`. */
export function unpack({ dtype, bdata, shape }) {
  const text = atob(bdata);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return Object.assign(new ARRAYS[dtype](bytes.buffer), { shape: shape.split(",").map(Number) });
}

/** Each class's logit in each cell of a plane, as [cell up][cell across][class]. `step` may lie between two kept ones. */
function logitsOf(field, step) {
  field.arrays ??= [field.across, field.up, field.coefficients].map(unpack);
  const [across, up, coefficients] = field.arrays;
  const [[nx], [ny], [steps, k, terms]] = field.arrays.map((array) => array.shape);
  step ??= steps - 1;
  const [before, after, between] = [Math.floor(step) * k * terms, Math.ceil(step) * k * terms, step % 1];
  const coefficient = (at) => (1 - between) * coefficients[before + at] + between * coefficients[after + at];
  const [logits, weights] = [new Float64Array(ny * nx * k), new Float64Array(terms)];
  for (let j = 0; j < ny; j++)
    for (let c = 0; c < k; c++) {
      for (let t = 0; t < terms; t++) weights[t] = coefficient(c * terms + t) * up[j * terms + t];
      writeRow(logits, j * nx * k + c, k, weights, across);
    }
  return { logits, nx, ny, k };
}

/** Write one class's logits for one row of cells, starting at `at` and `stride` apart. */
function writeRow(logits, at, stride, weights, across) {
  for (let term = 0; term < across.length; at += stride) {
    let sum = 0;
    for (let t = 0; t < weights.length; t++) sum += weights[t] * across[term++];
    logits[at] = sum;
  }
}

/** Each class's probability at a place in the plane's own units, with the logits interpolated between the nearest cells. */
export function probabilitiesAt(field, step, x, y) {
  const { logits, nx, ny, k } = logitsOf(field, step);
  const [left, right, bottom, top] = field.box;
  const neighbours = (share, cells) => {
    const at = share * cells - 0.5, cell = Math.max(0, Math.min(cells - 2, Math.floor(at)));
    return cells > 1 ? [[cell, cell + 1 - at], [cell + 1, at - cell]] : [[0, 1]];
  };
  const here = new Array(k).fill(0);
  for (const [i, across] of neighbours((x - left) / (right - left), nx))
    for (const [j, up] of neighbours((y - bottom) / (top - bottom), ny))
      for (let c = 0; c < k; c++) here[c] += across * up * logits[(j * nx + i) * k + c];
  return softmax(here);
}

function softmax(logits) {
  const largest = Math.max(...logits);
  const powers = logits.map((logit) => Math.exp(logit - largest));
  const total = powers.reduce((sum, power) => sum + power);
  return powers.map((power) => power / total);
}

const FADING = Float64Array.from({ length: 7 * 128 + 1 }, (_, i) => Math.exp(-i / 128)); // fine enough for shading

/** Give a cell's pixel the colour of its likeliest class, deeper where the model is surer, and return that class. */
function shade(pixels, at, logits, first, rgb, palest, range) {
  const k = rgb.length / 3;
  let best = 0, top = -Infinity, tied = false, total = 0;
  for (let c = 0; c < k; c++) {
    if (logits[first + c] < top) continue;
    tied = logits[first + c] === top;
    top = logits[first + c];
    if (!tied) best = c;
  }
  for (let c = 0; c < k; c++) if (top - logits[first + c] < 7) total += FADING[((top - logits[first + c]) * 128) | 0];
  for (let part = 0; part < 3; part++) pixels[at + part] = rgb[3 * best + part];
  pixels[at + 3] = tied ? 0 : (palest + (range * (k / total - 1)) / (k - 1)) | 0;
  return best;
}

/** The decision boundaries, as pairs of [across, up] in shares of the plane. One passes between two cells where their classes tie. */
function boundaries({ logits, nx, ny, k }, winners) {
  const crossing = (a, b) => {
    const lead = (cell) => logits[cell * k + winners[a]] - logits[cell * k + winners[b]];
    const along = lead(a) / (lead(a) - lead(b)) || 0;
    const place = (from, to, cells) => (from + along * (to - from) + 0.5) / cells;
    return [place(a % nx, b % nx, nx), place(Math.floor(a / nx), Math.floor(b / nx), ny)];
  };
  const lines = [];
  for (let a = 0; a < nx * (ny - 1); a++) {
    const own = winners[a];
    if ((a + 1) % nx === 0 || (own === winners[a + 1] && own === winners[a + nx] && own === winners[a + nx + 1])) continue;
    const sides = [[a, a + 1], [a + 1, a + nx + 1], [a + nx, a + nx + 1], [a, a + nx]];
    const ends = sides.filter(([from, to]) => winners[from] !== winners[to]).map((side) => crossing(...side));
    const middle = [0, 1].map((axis) => ends.reduce((sum, end) => sum + end[axis], 0) / ends.length);
    lines.push(...(ends.length === 2 ? [ends] : ends.map((end) => [end, middle])));
  }
  return lines;
}

/** Each class's probability along a plane with one axis, with the logits carried straight from cell to cell. */
function curves({ logits, nx, k }, count) {
  const probabilities = Array.from({ length: k }, () => []);
  for (let x = 0; x < count; x++) {
    const at = ((x + 0.5) * nx) / count - 0.5, cell = Math.max(0, Math.min(nx - 2, Math.floor(at))), along = at - cell;
    const here = probabilities.map((_, c) => (1 - along) * logits[cell * k + c] + along * logits[cell * k + k + c]);
    softmax(here).forEach((probability, c) => probabilities[c].push([(x + 0.5) / count, probability]));
  }
  return probabilities;
}

const path = (places) => `M${places.map(([x, y]) => `${x.toFixed(4)} ${(1 - y).toFixed(4)}`).join(" ")}`;

/**
 * The regions of `reporting.regions`: a canvas with a pixel for each cell, and lines to draw over it, as paths in a unit
 * square. They are the boundaries or, with one axis, each class's curve.
 */
export function paint(field, step) {
  const grid = logitsOf(field, step), { logits, nx, ny, k } = grid;
  const rgb = Uint8Array.from(field.colours.flatMap((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16))));
  const [image, winners, [palest, range]] = [new ImageData(nx, ny), new Uint16Array(nx * ny), ny > 1 ? [14, 84] : [8, 40]];
  for (let j = 0, cell = 0, { data } = image; j < ny; j++)
    for (let i = 0; i < nx; i++, cell++)
      winners[cell] = shade(data, 4 * ((ny - 1 - j) * nx + i), logits, cell * k, rgb, palest, range);
  const canvas = Object.assign(document.createElement("canvas"), { width: nx, height: ny });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  if (ny > 1) return { canvas, lines: [{ path: boundaries(grid, winners).map(path).join(""), colour: "#888", width: 1.5 }] };
  const [bottom, top] = field.box.slice(2);
  const curve = (points) => path(points.map(([x, probability]) => [x, (probability - bottom) / (top - bottom)]));
  return { canvas, lines: curves(grid, 900).map((points, c) => ({ path: curve(points), colour: field.colours[c], width: 2.5 })) };
}

/** The images of a layout that show a field at one step. As Plotly shapes, new lines would have every point drawn again. */
export function shading(field, step) {
  const { canvas, lines } = paint(field, step);
  const strokes = lines.map(
    ({ path, colour, width }) => `<path d="${path}" stroke="${colour}" stroke-width="${width}" vector-effect="non-scaling-stroke"/>`,
  );
  const drawing = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1" preserveAspectRatio="none" fill="none"
    stroke-linecap="round" stroke-linejoin="round">${strokes.join("")}</svg>`;
  const [left, right, bottom, top] = field.box;
  const place = { xref: "x", yref: "y", x: left, y: top, sizex: right - left, sizey: top - bottom, sizing: "stretch", layer: "below" };
  const over = { source: `data:image/svg+xml;base64,${btoa(drawing)}`, y: bottom, yanchor: "bottom" }; // Plotly keeps one image a corner
  return { images: [{ ...place, source: canvas.toDataURL() }, { ...place, ...over }] };
}

/** Download what the element shows, dark on white whatever the theme. `layout.meta.save` may set format and filename. */
function save(element) {
  const colours = palette(element);
  const swaps = new Map(Object.entries(ON_PAPER).map(([name, colour]) => [colours[name], colour]));
  const shown = JSON.stringify({ data: element.data, layout: element.layout });
  const { data, layout } = JSON.parse(shown, (key, value) => swaps.get(value) ?? value);
  const { width, height, meta } = layout;
  const options = { width, height, scale: 2, filename: "softmax-lab", ...meta?.save };
  Plotly.downloadImage({ data, layout: { ...layout, paper_bgcolor: ON_PAPER["@paper"] } }, options);
}

/** Draw a figure, given as JSON, over whatever the element shows. Zoom and camera last while a `uirevision` does. */
export function draw(element, json, extra = {}) {
  const colours = palette(element);
  const { data, layout } = JSON.parse(json, (key, value) =>
    typeof value === "string" && value[0] === "@" && /color$|^1$/.test(key) ? (colours[value] ?? value) : value,
  );
  for (const side in layout.margin) layout.margin[side] *= colours.textSize / TEXT_SIZE;
  // Plotly notes a new camera only when a mouse is released over the chart, so a touch or a wheel would be undone.
  const shownScene = element._fullLayout?.scene?._scene;
  if (layout.scene && shownScene) layout.scene.camera = shownScene.getCamera();
  const shaded = layout.meta?.field && shading(layout.meta.field);
  CONFIG.modeBarButtonsToAdd ??= [{ name: "save", title: "Save the picture", icon: Plotly.Icons.camera, click: save }];
  return Plotly.react(element, data, { template: template(colours), ...layout, ...shaded, ...extra }, CONFIG);
}
