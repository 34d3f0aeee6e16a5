// Flattens points onto the plane in which they spread most.
import { dot } from "../plot/geometry.js";
import { normal } from "../shell/random.js";

const ROUNDS = 40;

/** The coordinates along the leading principal direction, by the power method. That direction is
 * then taken out of the points. @param {number[][]} points centred */
function takeLeading(points) {
  const next = normal(2);
  let direction = points[0].map(next);
  for (let round = 0; round < ROUNDS; round++) {
    const sum = direction.map(() => 0);
    for (const point of points) {
      const along = dot(point, direction);
      for (let j = 0; j < sum.length; j++) sum[j] += along * point[j];
    }
    const length = Math.hypot(...sum) || 1;
    direction = sum.map((entry) => entry / length);
  }
  return points.map((point) => {
    const along = dot(point, direction);
    direction.forEach((entry, j) => (point[j] -= along * entry));
    return along;
  });
}

/** @param {number[][]} rows
 * @returns {{points: import("../types.js").Point[], share: number}} with the share of variance kept */
export function project(rows) {
  const mean = rows[0].map((_, j) => rows.reduce((sum, row) => sum + row[j], 0) / rows.length);
  const centred = rows.map((row) => row.map((entry, j) => entry - mean[j]));
  const total = centred.reduce((sum, point) => sum + dot(point, point), 0);
  const [x, y] = [takeLeading(centred), takeLeading(centred)];
  return {
    points: x.map((at, k) => [at, y[k]]),
    share: total ? (dot(x, x) + dot(y, y)) / total : 1,
  };
}
