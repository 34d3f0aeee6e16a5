// Stands inline in index.html. Under a gateway's prefix without its last slash, every relative URL
// would miss the prefix, so nothing is loaded until the address ends in one.

/** @param {string} rel @param {string} href */
function link(rel, href) {
  return document.head.appendChild(Object.assign(document.createElement("link"), { rel, href }));
}

if (location.pathname.endsWith("/")) {
  link("icon", "console/icon.svg");
  link("stylesheet", "console/style.css").addEventListener("load", () => {
    void import(`${location.origin}${location.pathname}console/main.js`);
  });
} else {
  location.replace(`${location.origin}${location.pathname}/${location.search}${location.hash}`);
}

export {};
