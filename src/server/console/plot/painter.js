// Draws on a chart in the units of its axes.
/* global Chart */
import { h } from "../shell/dom.js";
import { colour } from "./colours.js";

/** @typedef {import("../types.js").Point} Point */

export class Painter {
  /** @param {Chart} chart */
  constructor({ ctx, chartArea, scales }) {
    this.context = ctx;
    this.area = chartArea;
    this.scales = scales;
  }

  /** Paints, clipped to the axes. @param {(painter: Painter) => void} paint */
  within(paint) {
    const { left, top, width, height } = this.area;
    this.context.save();
    this.context.beginPath();
    this.context.rect(left, top, width, height);
    this.context.clip();
    paint(this);
    this.context.restore();
  }

  /** @param {Point} point @returns {Point} */
  pixel([x, y]) {
    return [this.scales.x.getPixelForValue(x), this.scales.y.getPixelForValue(y)];
  }

  /** @param {Point[][]} paths */
  trace(paths) {
    this.context.beginPath();
    for (const path of paths)
      path.forEach((point, k) => this.context[k ? "lineTo" : "moveTo"](...this.pixel(point)));
  }

  /** @param {Point[][]} paths @param {string} ink @param {number} width @param {number[]} dashes */
  stroke(paths, ink, width, dashes = []) {
    Object.assign(this.context, { strokeStyle: ink, lineWidth: width, lineJoin: "round" });
    this.context.setLineDash(dashes);
    this.trace(paths);
    this.context.stroke();
  }

  /** @param {Point[]} polygon @param {string} ink */
  fill(polygon, ink) {
    this.context.fillStyle = ink;
    this.trace([polygon]);
    this.context.fill();
  }

  /** Text about a point, moved inside the axes if need be.
   * @param {string} text @param {Point} point @param {string} ink */
  write(text, point, ink) {
    const { context, area } = this;
    context.font = `600 12px ${Chart.defaults.font.family}`;
    const half = context.measureText(text).width / 2 + 4;
    const [x, y] = this.pixel(point);
    const left = Math.min(Math.max(x, area.left + half), area.left + area.width - half);
    const top = Math.min(Math.max(y, area.top + 10), area.top + area.height - 10);
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineWidth: 4 });
    Object.assign(context, { strokeStyle: colour("card"), fillStyle: ink });
    context.setLineDash([]);
    context.strokeText(text, left, top);
    context.fillText(text, left, top);
  }

  /** Stretches a square grid of colours, whose first row is the lowest, over the axes.
   * @param {number[][]} cells red, green, blue and opacity, each up to 255 */
  shade(cells) {
    const side = Math.sqrt(cells.length);
    const tile = h("canvas", { width: side, height: side });
    const pixels = new ImageData(Uint8ClampedArray.from(cells.flat()), side);
    tile.getContext("2d")?.putImageData(pixels, 0, 0);
    const { left, top, width, height } = this.area;
    this.context.save();
    this.context.transform(width, 0, 0, -height, left, top + height);
    this.context.drawImage(tile, 0.5, 0.5, side - 1, side - 1, 0, 0, 1, 1);
    this.context.restore();
  }
}
