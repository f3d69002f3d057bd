// Follows plot.js in the report. Figures are drawn again when their width or the theme changes, and for printing.
const figures = document.querySelectorAll("[data-figure]");
const drawAll = (width) =>
  figures.forEach((one) => draw(one, one.dataset.figure, { width: width ?? one.clientWidth, height: one.clientHeight }));
let drawnAt;
new ResizeObserver(() => drawnAt !== (drawnAt = document.body.clientWidth) && drawAll()).observe(document.body);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawAll());
matchMedia("print").addEventListener("change", ({ matches }) => drawAll(matches ? 680 : undefined));
