// The L2 penalty beside the L1 penalty. The server fits both at every stop of the slider, so a drag only redraws.

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".lab-penalties");
  const slider = root.querySelector("input");
  if (!root.show) {
    set(slider, { max: data.stops.length - 1 }).value = data.first;
    root.querySelector("label span").textContent = data.control;
    const addPicture = data.plane ? addWeightPlane : addWeightBars;
    const sides = ["l2", "l1"].map((penalty) => {
      const section = root.querySelector(`.lab-${penalty}`);
      return { penalty, caption: section.querySelector("p"), showFit: addPicture(section.querySelector("div"), data, penalty) };
    });
    slider.oninput = root.show = () => {
      const stop = data.stops[slider.value];
      root.querySelector("label b").textContent = stop.label;
      set(slider, { "aria-valuetext": stop.label });
      for (const { penalty, caption, showFit } of sides) {
        caption.textContent = stop[penalty].caption;
        showFit(stop[penalty]);
      }
    };
  }
  root.show();
}

/** Two weights as a plane, with the loss's contours and the region allowed. Returns the function that shows a fit. */
function addWeightPlane(parent, { plane }, penalty) {
  const [left, right, bottom, top] = plane.box;
  const ring = (corners) => `M${corners.map(([x, y]) => `${x} ${-y}`).join(" ")}Z`;
  parent.className = "lab-weight-plane";
  const svg = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
  const about = `Contours of the loss, and the ${penalty === "l1" ? "diamond" : "circle"} of the weights allowed`;
  set(svg, { viewBox: `${left} ${-top} ${right - left} ${top - bottom}`, role: "img", "aria-label": about });
  const size = (right - left) / 24;
  const write = (x, y, anchor, text) => add(svg, "text", { x, y: -y, "font-size": size, "text-anchor": anchor }, text);
  add(svg, "path", { class: "lab-axes", d: `M${left} 0H${right}M0 ${-top}V${-bottom}` });
  add(svg, "path", { class: "lab-contours", d: plane.contours.map(ring).join("") });
  const allowed = add(svg, "path", { class: "lab-allowed" });
  const touching = add(svg, "path", { class: "lab-touching" });
  add(svg, "circle", { class: "lab-optimum", cx: plane.optimum[0], cy: -plane.optimum[1], r: size / 4 });
  write(plane.optimum[0], plane.optimum[1] + size * 0.6, "middle", "lowest loss");
  write(right - size / 3, -size * 1.1, "end", "θ₁");
  write(-size / 3, top - size * 1.1, "end", "θ₂");
  const fitted = add(svg, "circle", { class: "lab-fitted", r: size / 2.6 });
  return ({ weights, region, contour }) => {
    set(allowed, { d: ring(region) });
    set(touching, { d: ring(contour) });
    set(fitted, { cx: weights[0], cy: -weights[1] });
  };
}

/** A bar for the size of each column's weights. Returns the function that shows a fit. */
function addWeightBars(parent, { columns, largest }) {
  parent.className = "lab-weight-bars";
  const rows = columns.map((name) => {
    const row = add(parent, "div");
    add(row, "span", {}, name);
    add(add(row, "span"), "i");
    return row;
  });
  return ({ weights }) =>
    rows.forEach((row, column) => {
      row.querySelector("i").style.width = `${(100 * weights[column]) / largest}%`;
      row.classList.toggle("lab-unused", weights[column] === 0);
    });
}
