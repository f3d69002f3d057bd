// Each class's weights as an arrow to drag over a dozen points, and gradient descent to take the arrows over.

const LEAST_REACH = 3.4; // from the middle of the plane to its edge
const POINTER_STEPS = 3; // the thin arrows are this many steps long, or they could not be seen
const KEY_STEP = 0.1;
const STEP_MS = 70;
const MOST_STEPS = 80;

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".lab-arrows");
  root.show ??= arrowsPanel(root, data);
  root.classList.toggle("lab-shows-descent", data.showDescent);
  root.show();
}

/** Build the panel, and return the function that brings it in line with its weights. */
function arrowsPanel(root, { classes, colours, axes, X, y, start, rate, goal }) {
  const find = (selector) => root.querySelector(selector);
  const plane = find(".lab-plane");
  const startLoss = meanLoss(start, X, y);
  let theta = structuredClone(start);
  let reach = LEAST_REACH;
  let bestByHand = startLoss;
  let descentLosses = []; // since the arrows were last moved by hand
  let timer; // runs while gradient descent does

  addLegend(find(".lab-legend"), classes, colours);
  const weightTexts = colours.map((colour) => add(find(".lab-thetas"), "div", { style: `border-color: ${colour}` }));
  [find(".lab-across").textContent, find(".lab-up").textContent] = axes.map((axis) => `${axis} →`);
  find(".lab-goal").textContent = fixed(goal, 2);
  const shafts = colours.map((colour) => add(find(".lab-shafts"), "path", { stroke: colour, fill: colour }));
  const nextSteps = colours.map(() => add(find(".lab-shafts"), "path", { class: "lab-next-step lab-with-descent" }));
  const points = X.map((x, row) => {
    const point = add(plane, "span", { class: "lab-point", style: `color: ${colours[y[row]]}` }, GLYPHS[y[row]]);
    point.onpointerenter = () => showTip(row);
    point.onpointerleave = (event) => (find(".lab-tip").hidden = event.pointerType !== "touch");
    return point;
  });
  const handles = classes.map((name, label) => {
    const about = { role: "slider", "aria-roledescription": "arrow", "aria-label": `Weights of ${name}` };
    const handle = add(plane, "div", { class: "lab-handle", style: `--colour: ${colours[label]}`, ...about });
    makeDraggable(
      handle,
      plane,
      (...shares) => moveByHand(label, shares.map((share) => (2 * share - 1) * reach)),
      (...steps) => moveByHand(label, theta[label].map((weight, axis) => weight + steps[axis] * KEY_STEP)),
    );
    return handle;
  });

  find(".lab-run").onclick = () => (timer ? pause() : run());
  find(".lab-step").onclick = () => {
    pause();
    step();
  };
  find(".lab-reset").onclick = () => {
    [theta, reach, descentLosses] = [structuredClone(start), LEAST_REACH, []];
    pause();
  };

  function moveByHand(label, weights) {
    theta[label] = weights.map((weight) => clamp(Math.round(100 * weight) / 100, -0.95 * reach, 0.95 * reach));
    bestByHand = Math.min(bestByHand, meanLoss(theta, X, y));
    descentLosses = [];
    pause();
  }

  function step() {
    if (!descentLosses.length) descentLosses.push(meanLoss(theta, X, y));
    theta = descentStep(theta, X, y, rate);
    descentLosses.push(meanLoss(theta, X, y));
    reach = Math.max(reach, ...theta.flat().map((weight) => Math.abs(weight) / 0.95)); // the arrows stay in view
    show();
  }

  function run() {
    const last = descentLosses.length + MOST_STEPS;
    timer = setInterval(() => (root.isConnected && descentLosses.length <= last ? step() : pause()), STEP_MS);
    show();
  }

  function pause() {
    timer = clearInterval(timer);
    show();
  }

  function place(element, [across, up]) {
    Object.assign(element.style, { left: `${50 + (50 * across) / reach}%`, top: `${50 - (50 * up) / reach}%` });
  }

  function showTip(row) {
    const [tip, logits] = [find(".lab-tip"), logitsOf(theta, X[row])];
    tip.replaceChildren();
    add(tip, "b", {}, `True class: ${classes[y[row]]}`);
    softmax(logits).forEach((p, label) => add(tip, "div", {}, `${classes[label]}: s = ${fixed(logits[label], 1)}, p = ${percent(p)}`));
    place(tip, X[row]);
    tip.style.translate = `${-50 - (50 * X[row][0]) / reach}% calc(-100% - 14px)`;
    tip.hidden = false;
  }

  function show() {
    const inPlane = ([across, up]) => [across / reach, -up / reach];
    const next = descentStep(theta, X, y, POINTER_STEPS * rate);
    shadeRegions(find("canvas"), theta, reach, colours);
    set(find(".lab-boundaries"), { d: boundaries(theta).map((ray) => `M0 0L${ray[0] * 2} ${-ray[1] * 2}`).join("") });
    theta.forEach((weights, label) => {
      const text = `(${weights.map((weight) => fixed(weight, 2)).join(", ")})`;
      set(shafts[label], { d: arrowPath([0, 0], inPlane(weights), 0.075) });
      set(nextSteps[label], { d: arrowPath(inPlane(weights), inPlane(next[label]), 0.04) });
      place(set(handles[label], { "aria-valuetext": text, "data-weights": weights }), weights);
      weightTexts[label].textContent = `θ${"₁₂₃"[label]} = ${text}`;
    });
    const correct = X.map((x, row) => argmax(logitsOf(theta, x)) === y[row]);
    points.forEach((point, row) => {
      place(point, X[row]);
      point.classList.toggle("lab-wrong", !correct[row]);
    });
    find(".lab-tip").hidden = true;
    find(".lab-right").textContent = `${correct.filter(Boolean).length} of ${X.length}`;
    showLoss(meanLoss(theta, X, y));
  }

  function showLoss(loss) {
    find(".lab-loss").textContent = fixed(loss, 2);
    find(".lab-best").textContent = fixed(bestByHand, 2);
    find(".lab-meter span").style.width = `${Math.min(100, (80 * loss) / startLoss)}%`;
    find(".lab-meter i").style.left = `${(80 * goal) / startLoss}%`;
    find(".lab-run").textContent = timer ? "Pause" : "Run gradient descent";
    const steps = Math.max(descentLosses.length - 1, 0);
    const trace = descentLosses.map((value, i) => `${i / Math.max(steps, 20)} ${1 - value / descentLosses[0]}`);
    set(find(".lab-trace path"), { d: steps ? `M${trace.join(" ")}` : "" });
    find("figcaption").textContent = `The loss over ${steps} step${steps === 1 ? "" : "s"} of gradient descent`;
  }

  return show;
}

/** Colour each pixel as its likeliest class, deeper where the model is surer. */
function shadeRegions(canvas, theta, reach, colours) {
  const side = canvas.width;
  const image = new ImageData(side, side);
  const rgb = colours.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
  const logits = theta.map(() => 0);
  for (let pixel = 0; pixel < side * side; pixel++) {
    const across = ((2 * (pixel % side) + 1) / side - 1) * reach;
    const up = (1 - (2 * Math.floor(pixel / side) + 1) / side) * reach;
    let [best, total] = [0, 0];
    for (let label = 0; label < logits.length; label++) {
      logits[label] = theta[label][0] * across + theta[label][1] * up;
      if (logits[label] > logits[best]) best = label;
    }
    for (const logit of logits) total += Math.exp(logit - logits[best]);
    image.data.set(rgb[best], 4 * pixel);
    image.data[4 * pixel + 3] = 84 / total - 16;
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

/** The decision boundaries, as unit vectors from the origin. Each is square to the difference of two classes' arrows. */
function boundaries(theta) {
  return theta.flatMap((own, i) =>
    theta.flatMap((other) => {
      const [across, up] = [own[0] - other[0], own[1] - other[1]];
      const length = Math.hypot(across, up);
      if (!length) return [];
      const ray = [-up / length, across / length];
      const logits = logitsOf(theta, ray);
      return logits[i] >= Math.max(...logits) - 1e-9 ? [ray] : []; // elsewhere a third class beats both
    }),
  );
}

/** An SVG path for an arrow, with a head no longer than `head`. */
function arrowPath([x0, y0], [x1, y1], head) {
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const size = Math.min(head, Math.hypot(x1 - x0, y1 - y0));
  const barb = (turn) => `${x1 - size * Math.cos(angle + turn)} ${y1 - size * Math.sin(angle + turn)}`;
  return `M${x0} ${y0}L${x1} ${y1}M${x1} ${y1}L${barb(0.4)}L${barb(-0.4)}Z`;
}
