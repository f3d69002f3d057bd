// A Plotly chart that is updated in place, which is several times faster than mounting it anew and keeps the camera.

export default function ({ parentElement, data, setTriggerValue }) {
  const element = parentElement.querySelector(".lab-chart");
  element.style.height = data.height ? `${data.height}px` : "var(--lab-picture, 440px)";
  element.setAttribute("aria-label", data.about);
  element.wanted = data;

  return keepDrawn(element, [element], async () => {
    const { draw, palette } = await libraries();
    const { figure, clicks } = element.wanted;
    const { clientWidth: width, clientHeight: height } = element;
    if (!width || !changed(element, figure, height, width, palette(element)["@ink"])) return;
    await draw(element, figure, { width, height });
    element.removeAllListeners("plotly_click");
    const report = ({ x, y, curveNumber, customdata }) => setTriggerValue("click", { x, y, trace: curveNumber, number: customdata });
    if (clicks) element.on("plotly_click", ({ points }) => report(points[0]));
    countDrawing(element);
  });
}
