// The frame of the page, and the choice of a view by the address's fragment.
import { jobsView } from "./jobs/view.js";
import { metricView } from "./metric/view.js";
import { modelsView } from "./models/view.js";
import { qpView } from "./qp/view.js";
import { referenceView } from "./reference/view.js";
import { h } from "./shell/dom.js";
import { keyControls } from "./shell/key.js";
import { svmView } from "./svm/view.js";

/** @typedef {import("./types.js").View} View */

/** @type {Record<string, {title: string, create: () => View}>} */
const VIEWS = {
  qp: { title: "QP", create: qpView },
  svm: { title: "SVM", create: svmView },
  metric: { title: "Metric", create: metricView },
  jobs: { title: "Jobs", create: jobsView },
  models: { title: "Models", create: modelsView },
  api: { title: "API", create: referenceView },
};

/** A view is made when it is first shown, and keeps its state. @type {Map<string, View>} */
const made = new Map();
const links = Object.entries(VIEWS).map(([name, { title }]) => h("a", { href: `#${name}` }, title));
const main = h("main");
let visit = new AbortController();

function show() {
  const wanted = location.hash.slice(1);
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "qp";
  const view = made.get(name) ?? VIEWS[name].create();
  made.set(name, view);
  main.replaceChildren(view.element);
  document.title = `${VIEWS[name].title} · convexd`;
  for (const link of links) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  visit.abort();
  visit = new AbortController();
  view.enter?.(visit.signal);
}

document.body.append(
  h(
    "header",
    {},
    h("span", { className: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), "convexd"),
    h("nav", { ariaLabel: "Views" }, links),
    keyControls,
  ),
  main,
  h("footer", {}, "Plots by ", h("a", { href: "console/plot/chart-licence.txt" }, "Chart.js")),
);
// A dropped file would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
addEventListener("hashchange", show);
show();
