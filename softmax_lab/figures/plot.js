// Draws the figures that softmax_lab.figures builds, in the colours of the page around them.

const TOUCH = matchMedia("(hover: none)").matches; // a drag then scrolls the page, and a toolbar would always be in the way
const CONFIG = {
  displayModeBar: TOUCH ? false : "hover",
  displaylogo: false,
  showSendToCloud: false,
  responsive: false,
  plotGlPixelRatio: window.devicePixelRatio,
  modeBarButtonsToRemove: ["toImage", "select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d", "resetCameraLastSave3d"],
};
const ON_PAPER = {
  "@ink": "rgb(29,36,51)",
  "@muted": "rgba(29,36,51,0.62)",
  "@faint": "rgba(29,36,51,0.11)",
  "@paper": "#ffffff",
  "@accent": "#2b62c9",
};

/** The theme's colours, by the names that figures use for them. */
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
  };
}

function template(colours) {
  const clear = "rgba(0,0,0,0)";
  const lines = { gridcolor: colours["@faint"], linecolor: colours["@faint"], zerolinecolor: colours["@faint"] };
  const flat = { ...lines, automargin: true, title: { standoff: 8 }, tickfont: { color: colours["@muted"] } };
  const deep = { ...lines, gridcolor: "rgb(150,150,150)", showbackground: false, showspikes: false };
  return {
    layout: {
      font: { family: colours.font, size: 13, color: colours["@ink"] },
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

/** Each class's score in each cell of a plane at one step, as [cell up][cell across][class]. */
function scoresOf(field, step) {
  field.arrays ??= [field.across, field.up, field.coefficients].map(unpack);
  const [across, up, coefficients] = field.arrays;
  const [[nx], [ny], [steps, k, terms]] = field.arrays.map((array) => array.shape);
  const first = (step ?? steps - 1) * k * terms;
  const [scores, weights] = [new Float64Array(ny * nx * k), new Float64Array(terms)];
  for (let j = 0; j < ny; j++)
    for (let c = 0; c < k; c++) {
      for (let t = 0; t < terms; t++) weights[t] = coefficients[first + c * terms + t] * up[j * terms + t];
      for (let i = 0; i < nx; i++) {
        let sum = 0;
        for (let t = 0; t < terms; t++) sum += weights[t] * across[i * terms + t];
        scores[(j * nx + i) * k + c] = sum;
      }
    }
  return { scores, nx, ny, k };
}

/** For each pixel along an axis: the cell before it, and how far it lies towards the next. */
function between(pixels, cells) {
  const at = Float64Array.from({ length: pixels }, (_, pixel) => ((pixel + 0.5) * cells) / pixels - 0.5);
  const low = Int32Array.from(at, (place) => Math.max(0, Math.min(cells - 2, Math.floor(place))));
  return { low, share: at.map((place, pixel) => place - low[pixel]) };
}

const FADING = Float64Array.from({ length: 7 * 128 + 1 }, (_, i) => Math.exp(-i / 128)); // fine enough for shading

/** One row of pixels from the scores along a `line` of cells: each one's class, its lead, and how sure it is (0 to 1). */
function judgeRow(line, k, { low, share }, first, { winners, leads, sureness }) {
  const here = new Float64Array(k);
  for (let x = 0; x < low.length; x++) {
    const cell = low[x] * k, along = share[x];
    let best = 0, top = -Infinity, second = -Infinity, total = 0;
    for (let c = 0; c < k; c++) {
      const score = (here[c] = line[cell + c] + along * (line[cell + k + c] - line[cell + c]));
      if (score > top) (second = top), (top = score), (best = c);
      else if (score > second) second = score;
    }
    for (let c = 0; c < k; c++) if (top - here[c] < 7) total += FADING[((top - here[c]) * 128) | 0];
    winners[first + x] = best;
    leads[first + x] = top - second;
    sureness[first + x] = (k / total - 1) / (k - 1);
  }
}

function fill(pixels, rgb, { winners, leads, sureness }, palest, range) {
  for (let at = 0; at < winners.length; at++) {
    for (let part = 0; part < 3; part++) pixels[4 * at + part] = rgb[3 * winners[at] + part];
    pixels[4 * at + 3] = leads[at] > 0 ? (palest + range * sureness[at]) | 0 : 0;
  }
}

/** A border runs between two pixels `stride` apart. Each is inked by how near it lies, which smooths the line. */
function inkBorders(pixels, { winners, leads }, width, stride) {
  for (let a = 0, b = stride; b < winners.length; a++, b++)
    if (winners[a] !== winners[b] && (stride > 1 || b % width))
      for (const [at, other] of [[a, b], [b, a]]) {
        const near = leads[other] / (leads[a] + leads[b]) || 0;
        for (let part = 0; part < 3; part++) pixels[4 * at + part] += near * (128 - pixels[4 * at + part]);
        pixels[4 * at + 3] = Math.max(pixels[4 * at + 3], 190 * near);
      }
}

/** Each class's probability at each pixel of a plane with one axis. */
function curves(scores, k, { low, share }) {
  const chances = Array.from({ length: k }, () => new Float32Array(low.length));
  low.forEach((cell, x) => {
    const here = chances.map((_, c) => (1 - share[x]) * scores[cell * k + c] + share[x] * scores[cell * k + k + c]);
    const top = Math.max(...here);
    const total = here.reduce((sum, score) => sum + Math.exp(score - top), 0);
    here.forEach((score, c) => (chances[c][x] = Math.exp(score - top) / total));
  });
  return chances;
}

/** The regions of `figures.regions` on a canvas: the likeliest class's colour, deeper where the model is surer. */
export function paint(field, step) {
  const { scores, nx, ny, k } = scoresOf(field, step);
  const side = Math.round(Math.max(200, Math.min(320, Math.sqrt(1.6e6 / k))));
  const [width, height] = ny > 1 ? [side, side] : [900, 1];
  const [columns, rows, count] = [between(width, nx), between(height, ny), width * height];
  const judged = { winners: new Uint16Array(count), leads: new Float32Array(count), sureness: new Float32Array(count) };
  const line = new Float64Array(nx * k);
  for (let y = 0; y < height; y++) {
    const [below, gap, along] = [rows.low[y] * nx * k, ny > 1 ? nx * k : 0, rows.share[y]];
    for (let n = 0; n < nx * k; n++) line[n] = scores[below + n] + along * (scores[below + gap + n] - scores[below + n]);
    judgeRow(line, k, columns, (height - 1 - y) * width, judged);
  }
  const rgb = Uint8Array.from(field.colours.flatMap((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16))));
  const image = new ImageData(width, height);
  fill(image.data, rgb, judged, ...(ny > 1 ? [14, 84] : [8, 40]));
  for (const stride of ny > 1 ? [1, width] : []) inkBorders(image.data, judged, width, stride);
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  return { canvas, chances: ny > 1 ? null : curves(scores, k, columns) };
}

/** The parts of a layout that show a field at one step: its regions and, with one axis, each class's curve. */
export function shading(field, step) {
  const { canvas, chances } = paint(field, step);
  const [left, right, bottom, top] = field.box;
  const place = { xref: "x", yref: "y", x: left, y: top, sizex: right - left, sizey: top - bottom };
  const path = (curve) => Array.from(curve, (p, x) => `${left + ((x + 0.5) / curve.length) * (right - left)},${p.toFixed(4)}`);
  return {
    images: [{ source: canvas.toDataURL(), ...place, sizing: "stretch", layer: "below" }],
    shapes: (chances ?? []).map((curve, c) => ({
      type: "path",
      path: `M${path(curve).join("L")}`,
      line: { color: field.colours[c], width: 2.5 },
    })),
  };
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
  const shaded = layout.meta?.field && shading(layout.meta.field);
  CONFIG.modeBarButtonsToAdd ??= [{ name: "save", title: "Save the picture", icon: Plotly.Icons.camera, click: save }];
  return Plotly.react(element, data, { template: template(colours), ...layout, ...shaded, ...extra }, CONFIG);
}
