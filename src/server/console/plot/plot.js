// A plot of points and lines, by Chart.js, over a backdrop that the caller may paint.
/* global Chart */
import "./chart.min.js";
import { h, note } from "../shell/dom.js";
import { number, shortened } from "../shell/format.js";
import { colour, darkScheme } from "./colours.js";
import { Painter } from "./painter.js";

/** @typedef {import("../types.js").Point} Point */
/**
 * @typedef {object} Series
 * @property {string} label
 * @property {Point[]} points
 * @property {string} colour the name of one in style.css
 * @property {"line" | "dashes" | "area" | "ring" | "mark"} [look] dots by default
 * @property {string} [shape] Chart.js's pointStyle
 * @property {boolean} [unlisted] not in the legend
 */
/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {Point} [range]
 * @property {boolean} [logarithmic]
 * @property {boolean} [whole]
 * @property {(value: number) => string} [text]
 */
/**
 * @typedef {object} Picture
 * @property {string} label says what it shows, to those who cannot see it
 * @property {Axis} x
 * @property {Axis} y
 * @property {Series[]} series
 * @property {(painter: Painter) => void} [backdrop]
 */

/** @param {Series} series @param {number} radius of a dot */
function datasetOf({ label, points, colour: name, look, shape }, radius) {
  const ink = colour(name);
  const line = { showLine: true, borderWidth: 2, radius: points.length > 60 ? 0 : 2.5 };
  const looks = {
    dots: {
      radius: radius * (shape === "circle" || !shape ? 1 : 1.25),
      borderColor: colour("card"),
      borderWidth: radius > 3 ? 0.75 : 0,
    },
    line: { ...line, pointStyle: points.length ? "circle" : "line" },
    dashes: { ...line, pointStyle: "line", radius: 0, borderDash: [4, 3] },
    area: { pointStyle: "rect", backgroundColor: colour(name, 0.25) },
    ring: {
      borderColor: colour(name, 0.75),
      radius: radius + 3,
      backgroundColor: "transparent",
      borderWidth: radius > 3 ? 1.2 : 0.5,
    },
    mark: { radius: 7, borderColor: colour("text"), borderWidth: 2, order: -1 },
  };
  const data = points.map(([x, y]) => ({ x, y }));
  const plain = { label: shortened(label), data, borderColor: ink, backgroundColor: ink };
  return { ...plain, pointStyle: shape, ...looks[look ?? "dots"] };
}

/** @param {Axis} axis */
function scaleOf({ title, range, logarithmic, whole, text = (value) => number(value, 12) }) {
  /** @param {{ticks: {value: number}[]}} scale */
  const keepDecades = (scale) => {
    const decades = scale.ticks.filter(({ value }) => /^1e/.test(value.toExponential(0)));
    if (decades.length > 1) scale.ticks = decades;
  };
  return {
    type: logarithmic ? "logarithmic" : "linear",
    title: { display: true, text: shortened(title) },
    min: range?.[0],
    max: range?.[1],
    afterBuildTicks: logarithmic ? keepDecades : undefined,
    ticks: {
      callback: (/** @type {number} */ value) => text(value),
      includeBounds: false,
      maxRotation: 0,
      maxTicksLimit: 8,
      precision: whole ? 0 : undefined,
    },
  };
}

/** @param {Picture} picture */
function configurationOf({ x, y, series, backdrop }) {
  const dots = series.reduce((sum, { points, look }) => sum + (look ? 0 : points.length), 0);
  /** @param {{dataset: {label: string}, parsed: {x: number, y: number}}} item */
  const label = ({ dataset, parsed }) =>
    `${dataset.label}: ${(x.text ?? number)(parsed.x)}, ${(y.text ?? number)(parsed.y)}`;
  /** @param {Chart} chart */
  const generateLabels = (chart) =>
    Chart.defaults.plugins.legend.labels.generateLabels(chart).flatMap((item) => {
      const { unlisted, look } = series[item.datasetIndex];
      return unlisted
        ? []
        : [look === "dashes" ? { ...item, lineDash: [2, 2], lineWidth: 1 } : item];
    });
  /** @param {Chart} chart */
  const beforeDatasetsDraw = (chart) => backdrop && new Painter(chart).within(backdrop);
  return {
    type: "scatter",
    data: { datasets: series.map((one) => datasetOf(one, dots > 500 ? 2.5 : 4)) },
    plugins: [{ id: "backdrop", beforeDatasetsDraw }],
    options: {
      animation: false,
      maintainAspectRatio: false,
      scales: { x: scaleOf(x), y: scaleOf(y) },
      plugins: {
        tooltip: { callbacks: { label } },
        legend: {
          position: "bottom",
          onClick: null, // it could hide a series, but not the backdrop that goes with it
          labels: { usePointStyle: true, boxHeight: 8, generateLabels },
        },
      },
    },
  };
}

/** Holds a chart only while it is on the page, and redraws it when the colours change. */
class PlotElement extends HTMLElement {
  /** @type {Chart | undefined} */
  chart;

  /** @param {Picture} picture */
  constructor(picture) {
    super();
    this.picture = picture;
  }

  draw = () => {
    this.chart?.destroy();
    const canvas = h("canvas", { role: "img", ariaLabel: this.picture.label });
    this.replaceChildren(canvas);
    Object.assign(Chart.defaults, { color: colour("muted"), borderColor: colour("line", 0.6) });
    Chart.defaults.font.family = getComputedStyle(this).fontFamily;
    this.chart = new Chart(canvas, configurationOf(this.picture));
  };

  connectedCallback() {
    darkScheme.addEventListener("change", this.draw);
    this.draw();
  }

  disconnectedCallback() {
    darkScheme.removeEventListener("change", this.draw);
    this.chart?.destroy();
    this.chart = undefined;
  }
}

customElements.define("convexd-plot", PlotElement);

/** @param {Picture} picture @param {import("../types.js").Child[]} caption */
export function plot(picture, ...caption) {
  return h("figure", {}, new PlotElement(picture), h("figcaption", {}, note(caption)));
}
