// The page is a thin host of the element.
import { followAddress } from "./watershed.js";

/** @import { WatershedLineage } from "./watershed" */

const element = /** @type {WatershedLineage} */ (document.querySelector("watershed-lineage"));

// A frame's host can hand in a token here. A fragment reaches no server, and so no log.
const token = new URLSearchParams(location.hash.slice(1)).get("token");
if (token) {
  element.token = token;
  if (self === top) history.replaceState(null, "", location.pathname + location.search);
}

element.addEventListener("watershed-change", ({ detail: view }) => {
  const subject = view.focus?.split("/").at(-1) ?? (view.select?.includes('"') ? "Selection" : view.select);
  document.title = subject ? `${subject} · Watershed` : "Watershed";
});
followAddress(element);
