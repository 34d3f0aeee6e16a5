// A job that lasts long enough to be watched.
import { post } from "../shell/api.js";
import { normal, range } from "../shell/random.js";

const [GROUPS, POINTS, FEATURES] = [5, 800, 40];

export function slowJob() {
  const next = normal(7);
  const groups = range(GROUPS).map(() => {
    const centre = range(FEATURES).map(() => 0.4 * next());
    return range(POINTS).map(() => centre.map((mean) => Number((mean + next()).toFixed(2))));
  });
  const body = { groups, store: false, options: { time_limit: 60 } };
  return { ...post("metric/learn", body), job: true };
}
