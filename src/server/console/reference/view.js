// The API reference, from the daemon's own openapi.json.
import { ask, send } from "../shell/api.js";
import { curl } from "../shell/curl.js";
import { card, div, fill, folded, h, note, page } from "../shell/dom.js";
import { exampleButtons, field } from "../shell/form.js";
import { failure } from "../shell/outcome.js";
import { describe, member } from "./schema.js";

/** @typedef {import("./schema.js").Named} Named */
/** @typedef {import("./schema.js").Schema} Schema */
/** @typedef {{description?: string, content?: Record<string, {schema: Schema}>}} Message */
/**
 * @typedef {object} Operation
 * @property {string} summary
 * @property {string} [description]
 * @property {unknown[]} [security]
 * @property {{name: string, in: string, required: boolean, schema: Schema}[]} [parameters]
 * @property {Message} [requestBody]
 * @property {Record<string, Message>} responses
 */
/**
 * @typedef {object} OpenApi
 * @property {{version: string, description: string}} info
 * @property {Record<string, Record<string, Operation>>} paths
 * @property {{schemas: Named}} components
 */

/** @type {Record<string, import("../types.js").Call>} */
const EXAMPLES = {
  "Minimise x² − 4x": { method: "POST", path: "qp", body: '{"P": 2, "q": -4}' },
  "Is it ready?": { method: "GET", path: "readyz" },
};

/** @param {Message} message @param {Named} named */
function contents({ content = {} }, named) {
  return Object.entries(content).map(([type, { schema }]) => [note(type), describe(schema, named)]);
}

/** @param {Operation} operation @param {Named} named */
function particulars({ description, security, parameters = [], requestBody, responses }, named) {
  return [
    description && h("p", {}, description),
    security?.length === 0 && note("It needs no key."),
    requestBody && [h("h3", {}, "Body"), contents(requestBody, named)],
    ["path", "query", "header"].map((place) => {
      const here = parameters.filter((parameter) => parameter.in === place);
      const members = here.map(({ name, schema, required }) =>
        member(name, schema, required, named),
      );
      return here.length > 0 && [h("h3", {}, `In the ${place}`), members];
    }),
    h("h3", {}, "Replies"),
    Object.entries(responses).map(([status, reply]) =>
      folded([h("b", {}, status), ` ${reply.description}`], () => contents(reply, named)),
    ),
  ];
}

/** @param {OpenApi} document */
function routes({ info, paths, components }) {
  const entries = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => {
      const title = [
        h("span", { className: `method ${method}` }, method.toUpperCase()),
        h("code", {}, path),
        h("span", { className: "note" }, operation.summary),
      ];
      return {
        words: `${method} ${path} ${operation.summary}`.toLowerCase(),
        element: folded(title, () => particulars(operation, components.schemas)),
      };
    }),
  );
  const search = h("input", { type: "search", placeholder: "jobs" });
  search.oninput = () => {
    const wanted = search.value.trim().toLowerCase();
    for (const { words, element } of entries) element.hidden = !words.includes(wanted);
  };
  return card(
    `Routes of version ${info.version}`,
    h("p", {}, info.description),
    div("fields", field("Find a route", search)),
    div("routes", ...entries.map(({ element }) => element)),
    curl({ method: "GET", path: "openapi.json" }),
  );
}

/** @param {import("../types.js").Call} call */
async function trial(call) {
  const reply = await (await send(call)).json();
  const text = h("pre", { tabIndex: 0 }, JSON.stringify(reply, null, 2));
  return card("Example", curl(call), note("The reply"), text);
}

/** @returns {import("../types.js").View} */
export function referenceView() {
  const [tried, reference] = [div(""), div("")];
  const element = page(
    "API reference",
    [
      "Every route and field of this daemon. For tools, the same is in ",
      h("a", { href: "openapi.json" }, "openapi.json"),
      ".",
    ],
    exampleButtons(EXAMPLES, async (call) => fill(tried, await trial(call).catch(failure))),
    div("stack", tried, reference),
  );

  async function enter() {
    if (reference.querySelector(".routes")) return;
    /** @type {Promise<OpenApi>} */
    const document = ask({ method: "GET", path: "openapi.json" });
    fill(reference, await document.then(routes, failure));
  }

  return { element, enter };
}
