// The picture beside the Explain page's formulas. The points come apart from the regions under them, so that new
// weights repaint only the regions, which is several times quicker than drawing every point again.

const DOTTED = 'stroke-width="2.6" stroke-dasharray="0 5" vector-effect="non-scaling-stroke"';

/** An image of a field's boundaries as dotted lines, or an empty one. With one axis they are its curves. */
function dottedBoundaries(plot, field, ink) {
  const lines = field ? plot.paint(field).lines : [];
  const paths = lines.map(({ path, colour }) => `<path d="${path}" stroke="${lines.length > 1 ? colour : ink}" ${DOTTED}/>`);
  const drawing = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1" preserveAspectRatio="none" fill="none"
    stroke-linecap="round">${paths.join("")}</svg>`;
  return `data:image/svg+xml;base64,${btoa(drawing)}`;
}

/** The layout's three images: the regions, their boundaries, and the earlier boundaries. */
function layers(plot, fields, ink) {
  const { now, before } = JSON.parse(fields);
  const [regions, boundaries] = plot.shading(now).images;
  const source = dottedBoundaries(plot, before, ink);
  return [regions, boundaries, { ...regions, source, x: now.box[1], xanchor: "right" }]; // Plotly keeps one image a corner
}

export default function ({ parentElement, data, setTriggerValue }) {
  const element = parentElement.querySelector(".lab-chart");
  element.wanted = data;

  return keepDrawn(element, [element], async () => {
    const plot = await libraries();
    const { figure, fields } = element.wanted;
    const { clientWidth: width, clientHeight: height } = element;
    if (!width) return;
    const ink = plot.palette(element)["@muted"];
    const newPoints = changed(element, figure, height, width, ink);
    if (!newPoints && fields === element.fields) return;
    element.fields = fields;
    const images = layers(plot, fields, ink);
    if (newPoints) {
      await plot.draw(element, figure, { width, height, images });
      element.removeAllListeners("plotly_click");
      element.on("plotly_click", ({ points }) => setTriggerValue("row", points[0].customdata));
    } else {
      await Plotly.relayout(element, Object.fromEntries(images.map(({ source }, i) => [`images[${i}].source`, source])));
    }
    countDrawing(element);
  });
}
