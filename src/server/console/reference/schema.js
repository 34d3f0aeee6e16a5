// Shows a JSON Schema as a list of fields, with nested ones folded.
import { div, folded, h } from "../shell/dom.js";

/** @typedef {import("../types.js").Child} Child */
/**
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {string | string[]} [type]
 * @property {string} [description]
 * @property {unknown} [const]
 * @property {unknown} [default]
 * @property {unknown[]} [enum]
 * @property {number} [minimum]
 * @property {number} [exclusiveMinimum]
 * @property {number} [maximum]
 * @property {Schema} [items]
 * @property {Schema[]} [anyOf]
 * @property {Schema[]} [oneOf]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 */
/** @typedef {Record<string, Schema>} Named */

/** @param {Schema} schema */
function nameOf({ $ref }) {
  return $ref?.split("/").pop();
}

/** @param {Schema} schema */
function alternatives({ anyOf, oneOf }) {
  return anyOf ?? oneOf ?? [];
}

/** @param {Schema} schema @returns {string} */
function typeOf(schema) {
  const values = schema.enum ?? (schema.const === undefined ? [] : [schema.const]);
  const choices = [...values.map((v) => JSON.stringify(v)), ...alternatives(schema).map(typeOf)];
  if (choices.length) return choices.join(" | ");
  if (schema.items) return `[${typeOf(schema.items)}]`;
  return nameOf(schema) ?? [schema.type ?? "any"].flat().join(" | ");
}

/** @param {Schema} schema */
function limitsOf({ minimum, exclusiveMinimum, maximum, default: initial }) {
  return [
    minimum !== undefined && `at least ${minimum}`,
    exclusiveMinimum !== undefined && `above ${exclusiveMinimum}`,
    maximum !== undefined && `at most ${maximum}`,
    initial !== undefined && `default ${JSON.stringify(initial)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** The folds for what a schema refers to or holds. @param {Schema} schema @param {Named} named
 * @returns {Child} */
function parts(schema, named) {
  const name = nameOf(schema);
  if (name) return folded(name, () => describe(named[name], named));
  if (schema.properties) return folded("Fields", () => describe(schema, named));
  const inner = (schema.items ? [schema] : alternatives(schema)).map((part) => part.items ?? part);
  const distinct = new Map(inner.map((part) => [nameOf(part) ?? part, part]));
  return [...distinct.values()].map((part) => parts(part, named));
}

/** @param {string} name @param {Schema} schema @param {boolean} required @param {Named} named */
export function member(name, schema, required, named) {
  return div(
    "member",
    div(
      "row",
      h("b", {}, h("code", {}, name)),
      h("code", { className: "type" }, typeOf(schema)),
      required && h("span", { className: "required" }, "required"),
      h("span", { className: "note" }, limitsOf(schema)),
    ),
    schema.description && h("p", {}, schema.description),
    parts(schema, named),
  );
}

/** @param {Schema} sent @param {Named} named @returns {Child} */
export function describe(sent, named) {
  const schema = named[nameOf(sent) ?? ""] ?? sent;
  const { description, properties, required = [] } = schema;
  return [
    description && h("p", {}, description),
    properties
      ? Object.entries(properties).map(([k, v]) => member(k, v, required.includes(k), named))
      : [h("code", { className: "type" }, typeOf(schema)), parts(schema, named)],
  ];
}
