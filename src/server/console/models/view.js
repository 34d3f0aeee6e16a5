// Lists, downloads and deletes stored models.
import { post, send } from "../shell/api.js";
import { curl } from "../shell/curl.js";
import { button, card, div, fill, h, page } from "../shell/dom.js";
import { download } from "../shell/download.js";
import { exampleButtons, field, select } from "../shell/form.js";
import { bytes, moment } from "../shell/format.js";
import { createListing } from "../shell/listing.js";

/** @typedef {import("../types.js").Api["ModelSummary"]} Model */

const EXAMPLES = {
  "Store a small model": post("svm/train", {
    X: [[2], [3], [8], [9]],
    y: ["short", "short", "long", "long"],
    kernel: "linear",
  }),
};

/** @returns {import("../types.js").View} */
export function modelsView() {
  const kind = select([["", "all"], "svm", "metric", "qp", "cone"]);
  const last = div("");
  const listing = createListing({
    path: "models",
    titles: ["Model", "Kind", "Created", "Size", "Actions"],
    row,
    filter: () => ({ kind: kind.value }),
  });
  kind.onchange = listing.restart;

  /** @param {import("../types.js").Call} call */
  async function perform(call) {
    const response = await send(call);
    fill(last, card("Your last action", curl(call)));
    return response;
  }

  /** @param {Model} model */
  async function save({ id, kind }) {
    const response = await perform({ method: "GET", path: `models/${id}` });
    download(`${kind}-${id}.json`, await response.blob());
  }

  /** @param {Model} model */
  async function remove({ id }) {
    if (confirm(`Delete model ${id}? Calls that name it will fail.`))
      await perform({ method: "DELETE", path: `models/${id}` });
  }

  /** @param {Model} model */
  function row(model) {
    const actions = div(
      "row",
      button("Download", () => listing.act(() => save(model))),
      button("Delete", () => listing.act(() => remove(model)), "danger"),
    );
    const { id, kind, created } = model;
    return { cells: [h("code", {}, id), kind, moment(created), bytes(model.bytes), actions] };
  }

  const element = page(
    "Models",
    "What you train or store stays here until you delete it. Send a model’s id as model_id to use it.",
    exampleButtons(EXAMPLES, (call) => listing.act(() => perform(call))),
    div("stack", card("Your models", div("fields", field("Kind", kind)), listing.element), last),
  );
  return { element, enter: listing.refresh };
}
