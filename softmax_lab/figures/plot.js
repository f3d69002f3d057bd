// Draws the figures that softmax_lab.figures builds, in the colours of the page around them.

const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  responsive: false,
  modeBarButtonsToRemove: ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d", "resetCameraLastSave3d"],
  toImageButtonOptions: { scale: 2 },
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
      scene: { xaxis: deep, yaxis: deep, zaxis: deep },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", bgcolor: clear },
      hoverlabel: { bgcolor: colours["@paper"], font: { color: colours["@ink"] }, namelength: -1 },
      modebar: { bgcolor: clear, color: colours["@muted"], activecolor: colours["@ink"] },
      uirevision: "kept",
    },
  };
}

/** Draw a figure, given as JSON, over whatever the element shows. Zoom and camera last until `uirevision` changes. */
export function draw(element, json, size = {}) {
  const colours = palette(element);
  const { data, layout } = JSON.parse(json, (key, value) =>
    typeof value === "string" && value[0] === "@" && /color$|^1$/.test(key) ? (colours[value] ?? value) : value,
  );
  return Plotly.react(element, data, { template: template(colours), ...layout, ...size }, CONFIG);
}
