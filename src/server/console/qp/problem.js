// What the page needs to know of a problem that the daemon has accepted. The daemon alone judges
// it, and gets the text as it was typed.
import { range } from "../shell/random.js";

/** @typedef {import("../types.js").Api} Api */
/** @typedef {{l?: number, q?: number[], s?: number[]}} Dims */
/**
 * @typedef {object} Problem Dense, with Infinity for "no bound".
 * @property {number[][]} P
 * @property {number[]} q
 * @property {number[][]} G
 * @property {number[]} h
 * @property {number[][]} A
 * @property {number[]} b
 * @property {number[]} lb
 * @property {number[]} ub
 * @property {Dims} [dims]
 */
/** @typedef {Partial<Record<keyof Problem | "triangle" | "model_id", unknown>>} Sent */

/** Parsing more than this would stall the page. */
const LONGEST_PARSED = 20_000_000;

const PACKED = {
  float64: Float64Array,
  float32: Float32Array,
  int32: Int32Array,
  int64: BigInt64Array,
};

/** @param {string} text */
export function hasCones(text) {
  return /"dims"\s*:\s*\{/.test(text);
}

/** Undefined if it is too long. @param {string} text @returns {Sent | undefined} */
export function parse(text) {
  if (text.length > LONGEST_PARSED) return undefined;
  return JSON.parse(text.replace(/(?<=[[,:]\s*-?)Infinity/g, "1e999").replace(/^\ufeff/, ""));
}

/** The numbers of an array that is not sparse, row by row. @param {unknown} sent @returns {number[]} */
export function numbers(sent) {
  if (sent == null || sent === "") return [];
  if (typeof sent !== "object" || Array.isArray(sent))
    return [sent].flat(2).map((entry) => (typeof entry === "number" ? entry : Infinity));
  if (!("base64" in sent)) return [];
  const { base64, dtype } = /** @type {Required<Api["PackedArray"]>} */ (sent);
  const { buffer } = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return Array.from(/** @type {ArrayLike<number | bigint>} */ (new PACKED[dtype](buffer)), Number);
}

/** @param {unknown} sent @returns {number[][]} a matrix of two columns, from any of its forms */
function pairs(sent) {
  if (!sent || typeof sent !== "object" || Array.isArray(sent) || !("values" in sent)) {
    const flat = numbers(sent);
    return range(flat.length / 2).map((i) => flat.slice(2 * i, 2 * i + 2));
  }
  const sparse = /** @type {Record<string, unknown>} */ (sent);
  const starts = numbers(sparse.indptr);
  const major = starts.slice(1).flatMap((end, k) => Array(end - starts[k]).fill(k));
  const byRows = [major, numbers(sparse.indices)];
  const triplets = [numbers(sparse.rows), numbers(sparse.cols)];
  const [rows, cols] = { csr: byRows, csc: byRows.toReversed() }[String(sparse.format)] ?? triplets;
  const matrix = range(numbers(sparse.shape)[0]).map(() => [0, 0]);
  numbers(sparse.values).forEach((value, k) => (matrix[rows[k]][cols[k]] += value));
  return matrix;
}

/** @param {unknown} sent @param {number} size @param {number} none the infinity for "no bound" */
export function bounds(sent, size, none) {
  const given = numbers(sent).map((value) => (Math.abs(value) >= 1e20 ? none : value));
  return given.length === size ? given : Array(size).fill(given[0] ?? none);
}

/** @param {Sent} sent of two variables @returns {Problem} */
export function planar(sent) {
  const [[a, upper] = [0, 0], [lower, d] = [0, 0]] = pairs(sent.P);
  const off = { lower, upper }[String(sent.triangle)] ?? (lower + upper) / 2;
  const G = pairs(sent.G);
  return {
    P: [
      [a, off],
      [off, d],
    ],
    q: numbers(sent.q),
    G,
    h: bounds(sent.h, G.length, Infinity),
    A: pairs(sent.A),
    b: numbers(sent.b),
    lb: bounds(sent.lb, 2, -Infinity),
    ub: bounds(sent.ub, 2, Infinity),
    dims: /** @type {Dims | undefined} */ (sent.dims ?? undefined),
  };
}

/** The runs of rows of G that are cones. @param {Dims} [dims] */
export function conesOf(dims) {
  let next = dims?.l ?? 0;
  /** @param {"q" | "s"} kind */
  const ofKind = (kind) =>
    numbers(dims?.[kind]).map((order) => {
      const [start, size] = [next, kind === "q" ? order : order * order];
      next += size;
      return { kind, order, start, end: next };
    });
  return [...ofKind("q"), ...ofKind("s")];
}

/** How many of G's rows are plain inequalities. @param {Dims | undefined} dims @param {number} rows */
export function linearRows(dims, rows) {
  return conesOf(dims)[0]?.start ?? rows;
}
