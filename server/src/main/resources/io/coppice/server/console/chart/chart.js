// A result as lines or bars.
import { familyOf, placeOf } from "../sql/types.js";
import { button, fill, html, onWidth, svg } from "../ui/dom.js";
import { explore } from "../ui/explore.js";
import { counted, cut, extent } from "../ui/figures.js";
import { empty, stored } from "../ui/panels.js";
import { apart, numberTicks, roundStep, scale, ticksAlong } from "./axes.js";
import { heightOf, plotOf } from "./series.js";

/** @import { Result } from "../sql/result.js" */
/** @import { Family } from "../sql/types.js" */
/** @import { Reading } from "./series.js" */
/** @import { Tick } from "./axes.js" */
/** @typedef {{ name: string, values: (string | null)[], colour: string }} Series */

const HEIGHT = 270;
const MARGIN = { left: 64, right: 40, top: 14, bottom: 30 };
const MOST_BARS = 400;

/**
 * Where each point lies: by its value, or in slots of equal width.
 * @param {string[]} labels
 * @param {Family} family
 * @param {number} width
 * @returns {{ xs: number[], slot: number, ticks: Tick[] }}
 */
function along(labels, family, width) {
  const inner = width - MARGIN.left - MARGIN.right;
  const slot = inner / labels.length;
  const places = labels.map((label) => placeOf(label, family));
  const [min, max] = extent(places);
  if (family !== "text" && min < max && places.every(Number.isFinite)) {
    const x = scale(min, max, MARGIN.left, MARGIN.left + inner);
    return {
      xs: places.map(x),
      slot,
      ticks: ticksAlong(family, min, max, inner).map(({ at, label }) => ({ at: x(at), label })),
    };
  }
  const xs = labels.map((_, i) => MARGIN.left + (i + 0.5) * slot);
  const every = Math.ceil((7 * Math.min(extent(labels.map((label) => label.length))[1], 20) + 14) / slot);
  return { xs, slot, ticks: xs.flatMap((at, i) => (i % every === 0 ? [{ at, label: cut(labels[i], 20) }] : [])) };
}

/**
 * A missing value breaks the line. Each piece starts with a dot, so that a lone point shows.
 * @param {number[]} xs
 * @param {number[]} ys
 * @param {number[]} order
 */
function linePath(xs, ys, order) {
  return order
    .map((point, i) => {
      const place = `${xs[point].toFixed(1)} ${ys[point].toFixed(1)}`;
      return !Number.isFinite(ys[point]) ? "" : Number.isFinite(ys[order[i - 1]]) ? `L${place}` : `M${place}h0`;
    })
    .join("");
}

/**
 * @param {string[]} labels
 * @param {Series[]} series
 * @param {Family} family
 * @param {"Line" | "Bar"} kind
 * @param {number} width
 */
function draw(labels, series, family, kind, width) {
  const { xs, slot, ticks } = along(labels, kind === "Bar" ? "text" : family, width);
  const order = [...xs.keys()].sort((a, b) => xs[a] - xs[b]);
  const [least, most] = extent([...series.flatMap(({ values }) => values.map(heightOf)), kind === "Bar" ? 0 : NaN]);
  const step = roundStep((most - least > 0 ? most - least : Math.abs(most) || 1) / 5);
  const [min, max] = [Math.floor(least / step) * step, Math.ceil(most / step) * step];
  const floor = HEIGHT - MARGIN.bottom;
  const y = scale(min, max, floor, MARGIN.top);
  const bar = Math.min((slot * 0.8) / series.length, 48);

  const marks = series.flatMap(({ values, colour }, place) => {
    const ys = values.map(heightOf).map((value) => (Number.isFinite(value) ? y(value) : NaN));
    if (kind === "Line") {
      return /** @type {SVGElement[]} */ ([
        svg("path", { class: "line", d: linePath(xs, ys, order), "--colour": colour }),
      ]);
    }
    const shift = (place - series.length / 2) * bar;
    return order
      .filter((point) => Number.isFinite(ys[point]))
      .map((point) =>
        svg("rect", {
          class: "bar",
          x: xs[point] + shift,
          y: Math.min(ys[point], y(0)),
          width: bar * 0.92,
          height: Math.abs(ys[point] - y(0)),
          rx: 2,
          "--colour": colour,
        }),
      );
  });
  const cursor = svg("line", { class: "cursor", y1: MARGIN.top, y2: floor });
  const picture = svg(
    "svg",
    { width, height: HEIGHT },
    numberTicks(min, max, step).flatMap(({ at, label }) => [
      svg("line", { class: "rule", x1: MARGIN.left, x2: width - MARGIN.right, y1: y(at), y2: y(at) }),
      svg("text", { x: MARGIN.left - 8, y: y(at) + 4, "text-anchor": "end" }, label),
    ]),
    apart(ticks, width).map(({ at, label }) => svg("text", { x: at, y: floor + 20, "text-anchor": "middle" }, label)),
    marks,
    cursor,
  );
  return explore(picture, `${kind} chart`, {
    count: order.length,
    at: (x) =>
      order.reduce((best, point, i) => (Math.abs(xs[point] - x) < Math.abs(xs[order[best]] - x) ? i : best), 0),
    select(item) {
      const point = order[item];
      cursor.setAttribute("transform", `translate(${xs[point]})`);
      const lines = series.map(({ name, values, colour }) =>
        html("p", {}, html("i", { class: "swatch", "--colour": colour }), `${name}: `, stored(values[point])),
      );
      return { x: xs[point], y: MARGIN.top, content: [html("strong", {}, cut(labels[point], 200)), ...lines] };
    },
  });
}

/**
 * @param {Result} result
 * @param {"Line" | "Bar"} kind
 * @param {Reading} reading
 */
export function chart(result, kind, reading) {
  const plot = plotOf(result, reading);
  if (!plot.series.some(({ values }) => values.map(heightOf).some(Number.isFinite))) {
    return empty("Nothing to draw", "A chart needs one column for its axis, and another of numbers.");
  }
  const labels = kind === "Bar" ? plot.labels.slice(0, MOST_BARS) : plot.labels;
  const all = plot.series.map(({ name, values }, i) => ({
    name,
    values: values.slice(0, labels.length),
    colour: `var(--series-${i + 1})`,
  }));
  const shown = new Set(all);
  const area = html("div", { class: "picture" });
  const redraw = () =>
    fill(
      area,
      draw(
        labels,
        all.filter((each) => shown.has(each)),
        familyOf(result.types[reading.along]),
        kind,
        area.clientWidth,
      ),
    );
  onWidth(area, redraw);

  const legend = all.map((series) => {
    const toggle = button(
      [html("i", { class: "swatch", "--colour": series.colour }), cut(series.name, 40)],
      "quiet",
      () => {
        if (!shown.has(series)) {
          shown.add(series);
        } else if (shown.size > 1) {
          shown.delete(series);
        }
        toggle.ariaPressed = String(shown.has(series));
        redraw();
      },
    );
    toggle.ariaPressed = "true";
    return toggle;
  });
  return html(
    "div",
    { class: "chart" },
    area,
    html(
      "div",
      { class: "legend" },
      legend,
      labels.length < plot.labels.length &&
        html("span", { class: "muted" }, `The first ${MOST_BARS} of ${counted(plot.labels.length, "point")}.`),
      plot.repeats &&
        html(
          "span",
          { class: "muted" },
          "Several rows share a place on the axis. Choose what tells them apart under “Series by”.",
        ),
      plot.seriesLeftOut > 0 && html("span", { class: "muted" }, `${plot.seriesLeftOut} more series are left out.`),
    ),
  );
}
