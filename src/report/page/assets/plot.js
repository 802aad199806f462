// Draws the axes of the roofline plot and of the comparison's plot.
"use strict";

// Returns a round step between ticks: 1, 2 or 5 times a power of ten.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

// An axis has `ticks`, a list of [value, label], and a function `at`, which maps a value to a position from 0 to 1.
function linearAxis(most) {
  const step = roundStep((most || 1) / 5);
  const steps = Math.ceil((most || 1) / step);
  const ticks = Array.from({ length: steps + 1 }, (_, index) => [index * step, compact(index * step)]);
  return { ticks, at: (value) => value / (steps * step) };
}

function logAxis(least, most) {
  const low = Math.floor(Math.log10(least));
  const decades = Math.max(1, Math.ceil(Math.log10(most)) - low);
  const ticks = Array.from({ length: decades + 1 }, (_, index) => [10 ** (low + index), compact(10 ** (low + index))]);
  return { ticks, least: 10 ** low, most: 10 ** (low + decades), at: (value) => (Math.log10(value) - low) / decades };
}

// Makes an axis for any values. Numbers are placed to scale, logarithmically if they spread widely. Other values are
// evenly spaced.
function valueAxis(values) {
  const isNumeric = values.every((value) => typeof value === "number");
  const isWide = isNumeric && Math.min(...values) > 0 && Math.max(...values) > 10 * Math.min(...values);
  const position = isWide ? Math.log : isNumeric ? Number : (value) => values.indexOf(value);
  const [low, high] = [Math.min(...values.map(position)), Math.max(...values.map(position))];
  const at = (value) => 0.03 + (0.94 * (position(value) - low)) / (high - low || 1);
  const ticks = [];
  for (const value of [...values].sort((a, b) => at(a) - at(b))) {
    if (ticks.length === 0 || at(value) - at(ticks.at(-1)[0]) > 0.06) ticks.push([value, String(value)]);
  }
  return { ticks, at };
}

class Plot {
  static BOX = { left: 56, right: 580, top: 12, bottom: 250, width: 600, height: 290 };

  constructor(xAxis, xTitle, yAxis, yTitle) {
    const { left, right, top, bottom, width, height } = Plot.BOX;
    this.x = (value) => left + (right - left) * xAxis.at(value);
    this.y = (value) => bottom - (bottom - top) * yAxis.at(value);
    const text = (x, y, anchor, words, more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, words);
    const rule = (x1, y1, x2, y2) => svg("line", { class: "grid", x1, y1, x2, y2 });
    this.node = svg(
      "svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yTitle} over ${xTitle}` },
      xAxis.ticks.map(([at, label]) => [rule(this.x(at), top, this.x(at), bottom), text(this.x(at), bottom + 15, "middle", label)]),
      yAxis.ticks.map(([at, label]) => [rule(left, this.y(at), right, this.y(at)), text(left - 6, this.y(at) + 4, "end", label)]),
      text((left + right) / 2, height - 5, "middle", xTitle),
      text(-(top + bottom) / 2, 12, "middle", yTitle, { transform: "rotate(-90)" }),
    );
  }

  line(points, colour, attributes = {}) {
    const path = points.map(([x, y]) => `${this.x(x)},${this.y(y)}`).join(" ");
    this.node.append(svg("polyline", { points: path, stroke: colour, ...attributes }));
  }

  dot([x, y], colour, title, attributes = {}) {
    const circle = { cx: this.x(x), cy: this.y(y), r: 4, fill: colour, ...attributes };
    this.node.append(svg("circle", circle, svg("title", {}, title)));
  }
}
