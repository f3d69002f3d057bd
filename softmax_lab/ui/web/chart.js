// A Plotly chart that is updated in place, which is several times faster than mounting it anew and keeps the camera.

const served = (name) => new URL(`lab/${name}`, document.baseURI).href;

function libraries() {
  window.labPlotting ??= new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src: served("plotly.js"), onload, onerror })),
  ).then(() => import(served("plot.js")));
  return window.labPlotting;
}

export default function ({ parentElement, data, setTriggerValue }) {
  const element = parentElement.querySelector(".lab-chart");
  element.style.height = `${data.height}px`;
  element.setAttribute("aria-label", data.about);

  async function refresh() {
    const { draw, palette } = await libraries();
    const { figure, height, clicks } = element.wanted;
    const width = element.clientWidth;
    const state = [figure, height, width, palette(element)["@ink"]];
    if (!width || state.every((part, i) => part === element.shown?.[i])) return;
    element.shown = state;
    await draw(element, figure, { width, height });
    element.removeAllListeners("plotly_click");
    if (clicks) element.on("plotly_click", ({ points: [p] }) => setTriggerValue("click", { x: p.x, y: p.y, trace: p.curveNumber }));
    element.dataset.drawn = Number(element.dataset.drawn ?? 0) + 1;
  }

  element.wanted = data;
  element.resizer ??= new ResizeObserver(refresh);
  element.resizer.observe(element);
  refresh();
  return () => setTimeout(() => element.isConnected || (element.resizer.disconnect(), window.Plotly?.purge(element)));
}
