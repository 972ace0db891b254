// Draws line charts of the history that the server keeps.
import { el } from "./text.js";

const HEIGHT = 150;
const MARGIN = { left: 58, right: 10, top: 8, bottom: 20 };
const SHORTEST_SPAN = 60_000;

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

// The top of the y axis: a round, even number of the largest unit that fits, so the middle tick is whole.
function ceiling(value, units) {
  const unit = units.findLast((each) => value >= 2 * each) ?? 1;
  const step = unit * 10 ** Math.floor(Math.log10(Math.max(1, value / unit)));
  return [2, 4, 6, 8, 10].map((factor) => factor * step).find((top) => top >= value);
}

const clock = (at) => new Date(at).toLocaleTimeString("en-GB");

// Each series has a label and the field of a point that it shows.
export function drawChart(figure, title, points, series, format, units = []) {
  const width = Math.max(240, figure.clientWidth - 32);
  const end = points.at(-1).at;
  const start = Math.min(points[0].at, end - SHORTEST_SPAN);
  const top = ceiling(Math.max(...series.flatMap(({ field }) => points.map((point) => point[field] ?? 0))), units);
  const x = (at) => MARGIN.left + ((at - start) / (end - start)) * (width - MARGIN.left - MARGIN.right);
  const y = (value) => MARGIN.top + (1 - value / top) * (HEIGHT - MARGIN.top - MARGIN.bottom);

  const grid = [0, top / 2, top].flatMap((value) => [
    svg("line", { x1: x(start), x2: x(end), y1: y(value), y2: y(value) }),
    svg("text", { x: MARGIN.left - 6, y: y(value) + 4, "text-anchor": "end" }, format(value)),
  ]);
  const times = [[start, "start"], [(start + end) / 2, "middle"], [end, "end"]].map(([at, anchor]) =>
    svg("text", { x: x(at), y: HEIGHT - 4, "text-anchor": anchor }, clock(at)));
  const lines = series.map(({ field }, index) => {
    const steps = points.map((point, at) =>
      point[field] == null ? "" : `${points[at - 1]?.[field] == null ? "M" : "L"}${x(point.at)},${y(point[field])}`);
    return svg("path", { class: `series-${index}`, d: steps.join("") });
  });
  const legend = series.map(({ label, field }, index) =>
    el("span", { className: `key series-${index}` }, `${label} `, el("b", {}, format(points.at(-1)[field]))));

  figure.replaceChildren(
    el("figcaption", {}, el("h2", {}, title), legend),
    svg("svg", { width, height: HEIGHT, role: "img", "aria-label": title }, ...grid, ...times, ...lines));
}
