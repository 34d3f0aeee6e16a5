// The API key. It is asked for when a call needs one, and kept until the tab closes.
import { button, div, h, note } from "./dom.js";
import { field } from "./form.js";

const SLOT = `convexd key at ${location.pathname}`; // daemons under one gateway share an origin

const input = h("input", {
  type: "password",
  required: true,
  autocomplete: "off",
  pattern: "\\s*[!-~]+\\s*",
  title: "Printable ASCII, without spaces",
});
const reason = h("p");
/** @type {HTMLDialogElement} */
const dialog = h(
  "dialog",
  { ariaLabel: "API key" },
  h(
    "form",
    { onsubmit: accept },
    h("h2", {}, "API key"),
    reason,
    field("Key", input),
    note("It is sent only to this daemon, and forgotten when you close the tab."),
    div(
      "row",
      h("button", { className: "primary" }, "Use this key"),
      button("Not now", () => dialog.close()),
    ),
  ),
);
const forget = button("Forget key", () => {
  sessionStorage.removeItem(SLOT);
  location.reload(); // what the key fetched goes with it
});
forget.hidden = !currentKey();

export const keyControls = div("key", forget, dialog);

export function currentKey() {
  return sessionStorage.getItem(SLOT);
}

/** @param {SubmitEvent} event */
function accept(event) {
  event.preventDefault();
  sessionStorage.setItem(SLOT, input.value.trim());
  forget.hidden = false;
  dialog.close("given");
}

/** Calls that are refused together share one question.
 * @param {string | null} refused the key that was sent
 * @returns {Promise<boolean>} whether there is a key to try */
export async function askForKey(refused) {
  if (currentKey() !== refused) return true;
  if (!dialog.open) {
    reason.textContent = refused
      ? "The daemon does not know that key."
      : "This daemon needs a key.";
    dialog.returnValue = "";
    dialog.showModal();
  }
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  input.value = "";
  return dialog.returnValue === "given";
}
