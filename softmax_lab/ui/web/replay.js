// A run's regions, losses and weights, moved together through its steps with no trip to the server.

const FRAME_MS = 80;

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".lab-replay");
  root.player ??= player(root);
  root.wanted = data;
  return keepDrawn(root, root.querySelectorAll(".lab-chart"), root.player);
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

/** Wire up the controls, and give the function that brings everything in line with `root.wanted`. */
function player(root) {
  const [map, losses, weights] = root.querySelectorAll(".lab-chart");
  const [play, back, next] = root.querySelectorAll(".lab-transport button");
  const [slider, readout] = [root.querySelector("input"), root.querySelector("dl")];
  let plot, run, frame, painted, began; // `began` is when the first frame would have been shown, while playing

  function showReadout() {
    const make = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
    const parts = Object.entries(run.readouts[frame]).map(([name, value]) => {
      const part = make("div");
      part.append(make("dt", name), make("dd", value));
      return part;
    });
    readout.replaceChildren(...parts);
    slider.value = frame;
    slider.setAttribute("aria-valuetext", `Step ${run.readouts[frame].Step}`);
  }

  /** Changing single attributes spares Plotly from drawing the points again. */
  function showRegions() {
    const [regions, lines] = plot.shading(run.field, frame).images;
    return Plotly.relayout(map, { "images[0].source": regions.source, "images[1].source": lines.source });
  }

  function showFrame() {
    if (painted === frame || !root.isConnected) return;
    painted = frame;
    const [, count, rows, columns] = run.weights.shape;
    const row = (heatmap, r) => ((frame * count + heatmap) * rows + r) * columns;
    const z = Array.from({ length: count }, (_, heatmap) =>
      Array.from({ length: rows }, (_, r) => Array.from(run.weights.subarray(row(heatmap, r), row(heatmap, r + 1)))),
    );
    const step = run.steps[frame];
    showRegions();
    Plotly.relayout(losses, { "shapes[0].x0": step, "shapes[1].x0": step, "shapes[1].x1": step });
    Plotly.restyle(weights, { z });
  }

  function goTo(wanted) {
    frame = Math.max(0, Math.min(run.steps.length - 1, wanted));
    showReadout();
    requestAnimationFrame(showFrame); // so that a quick drag skips frames and builds no queue
  }

  function setPlaying(on) {
    began = on ? performance.now() - frame * FRAME_MS : undefined;
    play.setAttribute("aria-label", on ? "Pause" : "Play");
    if (on) requestAnimationFrame(advance);
  }

  function advance() {
    if (began === undefined || !root.isConnected) return;
    goTo(Math.floor((performance.now() - began) / FRAME_MS));
    if (frame < run.steps.length - 1) requestAnimationFrame(advance);
    else setPlaying(false);
  }

  function listen() {
    const jump = (to) => () => (goTo(to()), setPlaying(false));
    back.onclick = jump(() => frame - 1);
    next.onclick = jump(() => frame + 1);
    slider.oninput = jump(() => Number(slider.value));
    play.onclick = () => {
      if (began === undefined && frame === run.steps.length - 1) goTo(0);
      setPlaying(began === undefined);
    };
  }

  return async function refresh() {
    plot = await libraries();
    if (!root.clientWidth) return;
    const { wanted } = root;
    const [ink, width] = [plot.palette(root)["@ink"], root.clientWidth];
    if (changed(slider, wanted.run)) {
      run = JSON.parse(wanted.run);
      run.weights = plot.unpack(run.weights);
      slider.max = frame = run.steps.length - 1;
      setPlaying(false);
      showReadout();
    }
    if (!changed(root, wanted.run, wanted.map, wanted.losses, wanted.weights, ink, width)) return;
    root.classList.toggle("lab-pictures", run.weights.shape[1] > 1);
    root.querySelector("figcaption").textContent = wanted.title;
    const size = (element) => ({ width: element.clientWidth, height: element.clientHeight });
    const [mapSize, lossesSize, weightsSize] = [map, losses, weights].map(size);
    const samePoints = !changed(map, wanted.map, ink, mapSize.width);
    await (samePoints ? showRegions() : plot.draw(map, wanted.map, { ...plot.shading(run.field, frame), ...mapSize }));
    stampPoints(map);
    map.stamping ??= map.on("plotly_afterplot", () => stampPoints(map)); // after a zoom or a click on the legend
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))); // the eye is on the regions
    if (!root.isConnected) return;
    await Promise.all([plot.draw(losses, wanted.losses, lossesSize), plot.draw(weights, wanted.weights, weightsSize)]);
    painted = run.steps.length - 1;
    showFrame();
    listen();
    [map, losses, weights].forEach(countDrawing);
  };
}
