// Repeatable random numbers, for examples and for samples.

/** Uniform on (0, 1), by Park and Miller's minimal standard generator. @param {number} seed */
export function uniform(seed) {
  let state = 123_456_789 + seed;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/** Standard normal, by Box and Muller's transform. @param {number} seed */
export function normal(seed) {
  const next = uniform(seed);
  return () => Math.sqrt(-2 * Math.log(next())) * Math.cos(2 * Math.PI * next());
}

/** @param {number} size */
export function range(size) {
  return Array.from({ length: size }, (_, k) => k);
}

/** At most `size` of the items, in a random order. @template T @param {T[]} items @param {number} size */
export function sample(items, size) {
  const next = uniform(1);
  const pool = [...items];
  const taken = Math.min(size, pool.length);
  for (let k = 0; k < taken; k++) {
    const other = k + Math.floor(next() * (pool.length - k));
    [pool[k], pool[other]] = [pool[other], pool[k]];
  }
  return pool.slice(0, taken);
}
