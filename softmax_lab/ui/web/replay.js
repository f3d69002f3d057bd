// A run's regions, losses and weights, moved together through its kept steps with no trip to the server.
//
// The data has `steps` (JSON of their numbers and readouts), `playback`, and any of the panels `map`, `losses` and
// `weights`. A panel has its `figure` as JSON and, if more than a cursor moves in it, its `frames`.

const FRAME_MS = 110;
const PANELS = ["map", "losses", "weights"];

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".lab-replay");
  root.player ??= player(root);
  root.wanted = data;
  root.dataset.panels = PANELS.filter((panel) => data[panel]).join(" ");
  root.classList.toggle("lab-templates", Boolean(data.templates));
  return keepDrawn(root, root.querySelectorAll(".lab-chart"), root.player);
}

function textElement(tag, textContent = "") {
  return Object.assign(document.createElement(tag), { textContent });
}

/**
 * Show each trace's points as the markers of one path. Plotly gives every point an element with a transform, and the
 * browser would go through them all for each frame of anything on the page. replay.css hides those.
 */
function stampPoints(map) {
  map.querySelectorAll(".scatterlayer .points").forEach((group, index) => {
    const points = [...group.querySelectorAll(":scope > .point")];
    const places = points.map((point) => point.getAttribute("transform").slice("translate(".length, -1)).join(" ");
    const [shape, look] = ["d", "style"].map((name) => points[0]?.getAttribute(name));
    if (!changed(group, places, shape, look, index)) return;
    group.stamps ??= group.appendChild(document.createElementNS(group.namespaceURI, "g"));
    group.stamps.innerHTML = points.length
      ? `<marker id="lab-stamp-${index}" overflow="visible" markerUnits="userSpaceOnUse"><path d="${shape}" style="${look}"/></marker>
         <path d="M${places}" style="fill: none; marker: url(#lab-stamp-${index})"/>`
      : "";
  });
}

/** Fill the tooltip with a hovered point's class and probabilities, and put it beside the point. */
function showTip(tip, plot, { field, hover }, frame, point) {
  const row = point.customdata;
  const ofRow = (packed) => {
    const values = plot.unpack(packed);
    const width = values.shape[1] ?? 1;
    return [...values.subarray(row * width, (row + 1) * width)];
  };
  const ranked = hover.likeliest
    ? ofRow(hover.probabilities).map((probability, place) => [ofRow(hover.likeliest)[place], probability])
    : [...plot.probabilitiesAt(field, frame, point.x, point.y).entries()].sort((a, b) => b[1] - a[1]).slice(0, hover.most);
  const lines = ranked.map(([label, probability]) => {
    const line = textElement("div");
    line.className = "lab-odds";
    line.style = `--colour: ${field.colours[label]}; --share: ${100 * probability}%`;
    line.append(textElement("span", hover.classes[label]), textElement("span", `${(100 * probability).toFixed(1)}%`));
    return line;
  });
  const heading = `${hover.classes[ofRow(hover.y)[0]]}, ${ofRow(hover.inTestSet)[0] ? "test" : "training"} set`;
  tip.replaceChildren(textElement("b", heading), ...lines);
  if (hover.likeliest) tip.append(textElement("small", "From all its columns, after the last step"));
  const [left, top] = [point.xaxis._offset + point.xaxis.l2p(point.x), point.yaxis._offset + point.yaxis.l2p(point.y)];
  const { clientWidth, clientHeight } = tip.parentElement;
  const vertical = top > clientHeight / 2 ? "calc(-100% - 12px)" : "12px";
  tip.style = `left: ${left}px; top: ${top}px; translate: ${(-100 * left) / clientWidth}% ${vertical}`;
  tip.hidden = false;
}

/** Wire up the controls, and return the function that brings everything in line with `root.wanted`. */
function player(root) {
  const [map, losses, weights] = root.querySelectorAll(".lab-chart");
  const [play, back, next] = root.querySelectorAll(".lab-transport button");
  const [slider, readout, tip] = ["input", "dl", ".lab-tip"].map((selector) => root.querySelector(selector));
  let plot, run, mapFrames, weightFrames, hovered;
  let position = 0; // among the kept steps; while playing it passes between them, so that the boundaries glide
  let painted = {}; // the position that the map shows, and the frame that the other panels show
  let began; // while playing, when the first frame would have been shown
  let shouldPlay = false; // once the new run has been drawn
  let drawings = 0; // that are under way, during which no frame can be shown
  const frame = () => Math.floor(position);
  const lastFrame = () => run.numbers.length - 1;

  function showReadout() {
    const parts = Object.entries(run.readouts[frame()]).map(([name, value]) => {
      const part = textElement("div");
      part.append(textElement("dt", name), textElement("dd", value));
      return part;
    });
    readout.replaceChildren(...parts);
    slider.value = frame();
    slider.setAttribute("aria-valuetext", `Step ${run.readouts[frame()].Step}`);
  }

  /** Changing single attributes spares Plotly from drawing the points again. */
  function showRegions() {
    painted.position = position;
    const [regions, lines] = plot.shading(mapFrames.field, position).images;
    if (hovered) showTip(tip, plot, mapFrames, frame(), hovered);
    return Plotly.relayout(map, { "images[0].source": regions.source, "images[1].source": lines.source });
  }

  function showWeights() {
    const [, count, rows, columns] = weightFrames.shape;
    const start = (heatmap, row) => ((frame() * count + heatmap) * rows + row) * columns;
    const z = Array.from({ length: count }, (_, heatmap) =>
      Array.from({ length: rows }, (_, row) => Array.from(weightFrames.subarray(start(heatmap, row), start(heatmap, row + 1)))),
    );
    Plotly.restyle(weights, { z });
  }

  function showPosition() {
    if (drawings || !root.isConnected) return;
    if (mapFrames && painted.position !== position) showRegions();
    if (painted.frame === frame()) return;
    painted.frame = frame();
    const step = run.numbers[frame()];
    if (root.wanted.losses) Plotly.relayout(losses, { "shapes[0].x0": step, "shapes[1].x0": step, "shapes[1].x1": step });
    if (weightFrames) showWeights();
  }

  function goTo(wanted) {
    position = Math.max(0, Math.min(lastFrame(), wanted));
    showReadout();
    requestAnimationFrame(showPosition); // so that a quick drag skips frames and builds no queue
  }

  // A run that plays by itself waits until it has been scrolled into view.
  const watcher = new IntersectionObserver(([seen]) => seen.intersectionRatio >= 0.5 && setPlaying(true), { threshold: 0.5 });

  function setPlaying(on) {
    watcher.disconnect();
    const wasPlaying = began !== undefined;
    began = on ? performance.now() - position * FRAME_MS : undefined;
    play.setAttribute("aria-label", on ? "Pause" : "Play");
    if (on && !wasPlaying) requestAnimationFrame(advance);
  }

  function advance() {
    if (began === undefined || !root.isConnected) return;
    goTo((performance.now() - began) / FRAME_MS);
    if (position < lastFrame()) requestAnimationFrame(advance);
    else setPlaying(false);
  }

  function stopAt(wanted) {
    setPlaying(false);
    goTo(wanted);
  }

  function listen() {
    back.onclick = () => stopAt(frame() - 1);
    next.onclick = () => stopAt(frame() + 1);
    slider.oninput = () => stopAt(Number(slider.value));
    play.onclick = () => {
      if (began !== undefined) return stopAt(frame());
      if (position === lastFrame()) goTo(0);
      setPlaying(true);
    };
  }

  function listenToMap() {
    const hover = ({ points }) => showTip(tip, plot, mapFrames, frame(), (hovered = points[0]));
    map.on("plotly_afterplot", () => stampPoints(map)); // after a zoom or a click on the legend
    map.on("plotly_hover", hover);
    map.on("plotly_click", hover);
    map.on("plotly_unhover", hideTip);
    map.listening = true;
  }

  function hideTip() {
    hovered = undefined;
    tip.hidden = true;
  }

  /** Take in a new run, and return whether it should now play. */
  function load(wanted) {
    const plays = wanted.playback === "play" && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    run = JSON.parse(wanted.steps);
    mapFrames = wanted.map && JSON.parse(wanted.map.frames);
    weightFrames = wanted.weights && plot.unpack(JSON.parse(wanted.weights.frames));
    slider.max = lastFrame();
    position = plays || wanted.playback === "first step" ? 0 : lastFrame();
    setPlaying(false);
    hideTip();
    showReadout();
    return plays;
  }

  async function drawPanels(wanted, ink) {
    const size = (element) => ({ width: element.clientWidth, height: element.clientHeight });
    const [mapSize, lossesSize, weightsSize] = [map, losses, weights].map(size);
    if (wanted.map) {
      const samePoints = !changed(map, wanted.map.figure, ink, mapSize.width, mapSize.height);
      painted.position = position;
      await (samePoints ? showRegions() : plot.draw(map, wanted.map.figure, { ...plot.shading(mapFrames.field, position), ...mapSize }));
      stampPoints(map);
      if (!map.listening) listenToMap();
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))); // the eye is on the regions
    }
    if (!root.isConnected || drawings > 1) return; // a later drawing will do the rest
    if (wanted.losses) await plot.draw(losses, wanted.losses.figure, lossesSize);
    if (wanted.weights) await plot.draw(weights, wanted.weights.figure, weightsSize);
    painted.frame = lastFrame();
  }

  return async function refresh() {
    plot = await libraries();
    if (!root.clientWidth) return;
    const { wanted } = root;
    const ink = plot.palette(root)["@ink"];
    const frames = [wanted.steps, wanted.map?.frames, wanted.weights?.frames];
    if (changed(slider, wanted.playback, ...frames)) shouldPlay = load(wanted);
    root.querySelector("figcaption").textContent = wanted.weights?.title ?? "";
    const figures = PANELS.map((panel) => wanted[panel]?.figure);
    if (!changed(root, wanted.playback, ...frames, ...figures, ink, root.clientWidth, root.clientHeight)) return;
    drawings++;
    await drawPanels(wanted, ink).finally(() => drawings--);
    if (drawings) return;
    showPosition();
    listen();
    [map, losses, weights].forEach(countDrawing);
    if (shouldPlay) watcher.observe(wanted.map ? map : weights);
    shouldPlay = false;
  };
}
