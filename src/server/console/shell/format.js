// Numbers, sizes and times as the page shows them.

/** @param {number | null | undefined} value @param {number} [digits] */
export function number(value, digits = 6) {
  if (value == null) return "–";
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size > 0 && (size < 1e-4 || size >= 10 ** Math.min(10, digits + 3))
    ? rounded.toExponential()
    : String(rounded);
}

/** @param {number} value */
export function whole(value) {
  return value.toLocaleString("en");
}

/** @param {number} value @param {string} noun whose plural ends in s */
export function count(value, noun) {
  return `${whole(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} share */
export function percent(share) {
  return `${Number((100 * share).toFixed(1))}%`;
}

/** @param {number} seconds */
export function duration(seconds) {
  return seconds < 1 ? `${number(1000 * seconds, 2)} ms` : `${number(seconds, 3)} s`;
}

/** @param {number} size */
export function bytes(size) {
  if (size < 1e3) return `${size} B`;
  return size < 1e6 ? `${number(size / 1e3, 3)} kB` : `${number(size / 1e6, 3)} MB`;
}

/** @param {string} time RFC 3339 */
export function moment(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

/** For a canvas, which does not wrap. @param {string} text */
export function shortened(text) {
  return text.length > 32 ? `${text.slice(0, 31)}…` : text;
}
