// Builds elements. A string always becomes a text node, so users' text is never markup.

/** @typedef {import("../types.js").Child} Child */

/** @param {Child} child @returns {(Node | string)[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  return child ? [child] : [];
}

/** Replaces an element's children. @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {Child[]} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  fill(element, children);
  Object.assign(element, properties);
  return element;
}

/** @param {string} className @param {Child[]} children */
export function div(className, ...children) {
  return h("div", { className }, children);
}

/** @param {string} title @param {Child[]} children */
export function card(title, ...children) {
  return h("section", { className: "card" }, h("h2", {}, title), children);
}

/** @param {Child[]} children */
export function note(...children) {
  return h("p", { className: "note" }, children);
}

/** @param {string} word a state or status, which also picks the colour */
export function badge(word) {
  return h("span", { className: `badge ${word}` }, word.replaceAll("_", " "));
}

/** @param {string} label @param {() => unknown} onclick @param {string} [className] */
export function button(label, onclick, className = "") {
  return h("button", { type: "button", onclick, className }, label);
}

/** A disclosure whose contents are made when it is first opened.
 * @param {Child} summary @param {() => Child} contents */
export function folded(summary, contents) {
  const details = h("details", {}, h("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(...nodes(contents())), { once: true });
  return details;
}

/** @param {string} title @param {Child} purpose @param {Child[]} children */
export function page(title, purpose, ...children) {
  return div("page", h("h1", {}, title), h("p", { className: "purpose" }, purpose), children);
}
