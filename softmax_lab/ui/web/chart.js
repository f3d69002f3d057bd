// A Plotly chart that is updated in place, which is several times faster than mounting it anew and keeps the camera.

export default function ({ parentElement, data, setTriggerValue }) {
  const element = parentElement.querySelector(".lab-chart");
  element.style.height = `${data.height}px`;
  element.setAttribute("aria-label", data.about);
  element.wanted = data;

  return keepDrawn(element, [element], async () => {
    const { draw, palette } = await libraries();
    const { figure, height, clicks } = element.wanted;
    const width = element.clientWidth;
    if (!width || !changed(element, figure, height, width, palette(element)["@ink"])) return;
    await draw(element, figure, { width, height });
    element.removeAllListeners("plotly_click");
    if (clicks) element.on("plotly_click", ({ points: [p] }) => setTriggerValue("click", { x: p.x, y: p.y, trace: p.curveNumber }));
    countDrawing(element);
  });
}
