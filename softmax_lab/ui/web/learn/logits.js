// Three logits to drag, and their way through exp and normalisation to the probabilities, the argmax and the loss.

const LOGIT_LIMIT = 3;
const LOGIT_STEP = 0.1;
const LOSS_LIMIT = 2 * LOGIT_LIMIT + Math.LN2; // of the lowest logit against two of the highest

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".lab-logits");
  root.show ??= logitsPanel(root, data);
  root.classList.toggle("lab-shows-loss", data.showLoss);
  root.show();
}

/** Build the panel, and return the function that brings it in line with its logits. */
function logitsPanel(root, { classes, colours, start }) {
  const find = (selector) => root.querySelector(selector);
  const logits = [...start];
  const [logitBars, powerBars, probabilityBars] = ["logits", "powers", "probabilities"].map((stage) =>
    classes.map((name, label) => addBar(find(`.lab-stage-${stage} .lab-bars`), name, GLYPHS[label], colours[label])),
  );
  const trueClass = find("select");
  addLegend(find(".lab-legend"), classes, colours);
  classes.forEach((name) => add(trueClass, "option", {}, name));
  trueClass.onchange = show;
  const curve = Array.from({ length: 101 }, (_, i) => `${Math.exp((-LOSS_LIMIT * i) / 100)} ${1 - i / 100}`);
  set(find(".lab-curve path"), { d: `M${curve.join(" ")}` });

  logitBars.forEach((bar, label) => {
    const change = (logit) => {
      logits[label] = clamp(Math.round(logit / LOGIT_STEP) * LOGIT_STEP, -LOGIT_LIMIT, LOGIT_LIMIT);
      show();
    };
    const limits = { "aria-valuemin": -LOGIT_LIMIT, "aria-valuemax": LOGIT_LIMIT, "aria-orientation": "vertical" };
    set(bar, { role: "slider", "aria-label": `Logit of ${classes[label]}`, ...limits });
    makeDraggable(
      bar,
      bar,
      (_, height) => change((2 * height - 1) * LOGIT_LIMIT),
      (right, up) => change(logits[label] + (right + up) * LOGIT_STEP),
    );
  });

  function show() {
    const powers = logits.map(Math.exp);
    const probabilities = softmax(logits);
    classes.forEach((_, label) => {
      const [logit, p] = [logits[label], probabilities[label]];
      showBar(logitBars[label], 0.5, 0.5 + logit / (2 * LOGIT_LIMIT), fixed(logit, 1));
      showBar(powerBars[label], 0, powers[label] / Math.exp(LOGIT_LIMIT), fixed(powers[label], 2));
      showBar(probabilityBars[label], 0, p, percent(p));
      set(logitBars[label], { "aria-valuenow": logit.toFixed(1), "aria-valuetext": `${fixed(logit, 1)}, probability ${percent(p)}` });
      probabilityBars[label].classList.toggle("lab-true", label === trueClass.selectedIndex);
    });
    const likeliest = classes.filter((_, label) => logits[label] === Math.max(...logits));
    find(".lab-total").textContent = fixed(sum(powers), 2);
    find(".lab-prediction").textContent = likeliest.length > 1 ? "a tie" : likeliest[0];

    const p = probabilities[trueClass.selectedIndex];
    find(".lab-loss").textContent = fixed(-Math.log(p), 2);
    find(".lab-axis").textContent = `p(${trueClass.value})`;
    find(".lab-dot").style = `left: ${100 * p}%; bottom: ${(-100 * Math.log(p)) / LOSS_LIMIT}%; background: ${colours[trueClass.selectedIndex]}`;
  }

  return show;
}

function addBar(parent, name, glyph, colour) {
  const bar = add(parent, "div", { class: "lab-bar", style: `--colour: ${colour}` });
  add(bar, "span", { class: "lab-fill" });
  add(bar, "span", { class: "lab-value" });
  add(bar, "span", { class: "lab-name", "data-glyph": glyph }, name);
  return bar;
}

/** Fill a bar from its baseline to its value, both as shares of its height, and write the value at its end. */
function showBar(bar, base, value, text) {
  const heights = { "--low": Math.min(base, value), "--high": Math.max(base, value), "--end": value };
  for (const [name, share] of Object.entries(heights)) bar.style.setProperty(name, `${100 * share}%`);
  bar.querySelector(".lab-value").textContent = text;
}
