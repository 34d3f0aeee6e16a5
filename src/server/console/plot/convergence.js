// The gap of each iteration, on a logarithmic scale.
import { plot } from "./plot.js";

/** Nothing, unless two steps have a gap.
 * @param {import("../types.js").Api["Progress"][]} steps @param {string} caption */
export function convergence(steps, caption) {
  const gaps = new Map(steps.map(({ iteration, gap }) => [iteration, gap ?? 0]));
  const points = [...gaps].filter(([, gap]) => gap > 0);
  if (points.length < 2) return null;
  const figure = plot(
    {
      label: "The gap at each iteration",
      x: { title: "iteration", whole: true },
      y: { title: "gap", logarithmic: true, text: (gap) => gap.toExponential(0) },
      series: [{ label: "gap", points, colour: "accent", look: "line", unlisted: true }],
    },
    caption,
  );
  figure.className = "low";
  return figure;
}
