// Where input comes from: typed, pasted, chosen or dropped. A file is sent byte for byte.
import { button, div, fill, h } from "./dom.js";
import { bytes } from "./format.js";

/** A text area stalls on much more than this, so a longer paste is held like a file. */
const LONGEST_TEXT = 100_000;

/**
 * @param {object} settings
 * @param {string} settings.label
 * @param {string} settings.placeholder
 * @param {number} settings.rows
 * @param {string} settings.pastedName
 * @param {() => unknown} [settings.changed]
 */
export function createSource({ label, placeholder, rows, pastedName, changed }) {
  /** @type {File | undefined} */
  let file;
  const area = h("textarea", { ariaLabel: label, placeholder, rows, spellcheck: false });
  const picker = h("input", { type: "file", hidden: true });
  const held = div("held");
  const choose = button("Choose a file", () => picker.click());
  const hint = h("span", { className: "note" }, "or drop one here");
  const element = div("source", area, held, div("row", choose, hint), picker);

  /** @param {string | File} value */
  function set(value) {
    file = typeof value === "string" ? undefined : value;
    area.value = typeof value === "string" ? value : "";
    area.hidden = Boolean(file);
    fill(held, file && [h("b", {}, file.name), bytes(file.size), button("Remove", remove)]);
  }

  /** @param {string | File | undefined} value */
  function take(value) {
    if (value === undefined) return;
    set(value);
    changed?.();
  }

  function remove() {
    take("");
    area.focus();
  }

  picker.onchange = () => {
    take(picker.files?.[0]);
    picker.value = ""; // so that the same file can be chosen again
  };
  area.oninput = () => changed?.();
  area.onpaste = (event) => {
    const text = event.clipboardData?.getData("text") ?? "";
    if (text.length <= LONGEST_TEXT) return;
    event.preventDefault();
    take(new File([text], pastedName));
  };
  // Anywhere on the page will do, while this view is shown.
  addEventListener("dragover", () => element.classList.toggle("over", element.isConnected));
  addEventListener("dragleave", () => element.classList.remove("over"));
  addEventListener("drop", (event) => {
    element.classList.remove("over");
    if (element.isConnected) take(event.dataTransfer?.files[0]);
  });
  return { element, set, value: () => file ?? area.value };
}
