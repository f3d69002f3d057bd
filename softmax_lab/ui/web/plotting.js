// The start of every component that draws figures.

/** plot.js, once Plotly itself has loaded. */
function libraries() {
  const served = (name) => new URL(`lab/${name}`, document.baseURI).href;
  window.labPlotting ??= new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src: served("plotly.js"), onload, onerror })),
  ).then(() => import(served("plot.js")));
  return window.labPlotting;
}

/** Whether any part differs from those that were given last time for this element. */
function changed(element, ...parts) {
  const same = parts.every((part, i) => part === element.shown?.[i]);
  element.shown = parts;
  return !same;
}

/** Call `refresh` now and whenever the element changes size. The result frees its plots once it has left the page. */
function keepDrawn(element, plots, refresh) {
  element.resizer ??= new ResizeObserver(refresh);
  element.resizer.observe(element);
  refresh();
  const free = () => (element.resizer.disconnect(), plots.forEach((plot) => window.Plotly?.purge(plot)));
  return () => setTimeout(() => element.isConnected || free());
}

function countDrawing(element) {
  element.dataset.drawn = Number(element.dataset.drawn ?? 0) + 1;
}
