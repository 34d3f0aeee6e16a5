// The colours of style.css, for canvases.

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

const HUES = 8;
const SHAPES = ["circle", "triangle", "rect", "rectRot", "rectRounded"];

/** @param {string} name of a property whose value is #rrggbb */
export function channels(name) {
  const hex = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  return [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
}

/** @param {string} name */
export function colour(name, opacity = 1) {
  return `rgba(${channels(name).join(", ")}, ${opacity})`;
}

/** Classes differ by shape too, for those who cannot tell the colours apart. @param {number} k */
export function classLook(k) {
  return { colour: `class-${k % HUES}`, shape: SHAPES[k % SHAPES.length] };
}
