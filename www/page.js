// The page is a thin host of the element: it keeps the address and the view in step.
import "./watershed.js";

/** @import { Action, SavedView, ViewPatch, WatershedLineage } from "./watershed" */

const TEXT = /** @type {const} */ (["focus", "select", "at", "context", "selected"]);
const HOPS = /** @type {const} */ (["up", "down"]);
const DEFAULT_HOPS = 5;
const DEFAULT_GROUP = "job";
const VERBS = ["expand", "collapse", "reveal", "open", "close", "depth", "tidy"];

const element = /** @type {WatershedLineage} */ (document.querySelector("watershed-lineage"));

/** @type {(verb: string, value: string) => object} */
function toAction(verb, value) {
  if (verb === "tidy") return { verb };
  if (verb === "open" || verb === "close") return { verb, id: value };
  const [direction, rest] = [value.split(":")[0], value.slice(value.indexOf(":") + 1)];
  return verb === "depth" ? { verb, direction, from: Number(rest) } : { verb, direction, id: rest };
}

/** @type {(action: Action) => string} */
const valueOf = ({ direction, id, from }) => [direction, id, from].filter((part) => part !== undefined).join(":");

/**
 * Names every field, so that what the address leaves out goes back to its default.
 * @param {URLSearchParams} parameters
 * @returns {ViewPatch}
 */
function toView(parameters) {
  const actions = [...parameters].filter(([name]) => VERBS.includes(name)).map((entry) => toAction(...entry));
  const fields = [...TEXT, ...HOPS, "fold", "group"].map((name) => [name, parameters.get(name)]);
  return { ...Object.fromEntries(fields), actions };
}

/**
 * @param {SavedView} view
 * @returns {URLSearchParams}
 */
function toParameters(view) {
  const parameters = new URLSearchParams();
  for (const name of TEXT) if (view[name]) parameters.set(name, view[name]);
  for (const name of HOPS) if (view[name] !== DEFAULT_HOPS) parameters.set(name, String(view[name]));
  if (!view.fold) parameters.set("fold", "off");
  if (String(view.group) !== DEFAULT_GROUP) parameters.set("group", String(view.group) || "none");
  for (const action of view.actions) parameters.append(action.verb, valueOf(action));
  return parameters;
}

/**
 * An address's view in one spelling, and without its selection, which Back passes over.
 * @type {(search: string) => string}
 */
function stepOf(search) {
  const { actions, up, down, fold, group, ...rest } = toView(new URLSearchParams(search));
  const texts = TEXT.filter((name) => name !== "selected").map((name) => rest[name]?.trim() || null);
  const hops = [up, down].map((given) => Number(String(given ?? "") || DEFAULT_HOPS));
  const words = String(group ?? DEFAULT_GROUP)
    .toLowerCase()
    .split(/[\s,]+/);
  const groups = [[...new Set(words)].filter((by) => by && by !== "none" && by !== "job"), words.includes("job")];
  return JSON.stringify([texts, hops, ["off", "false"].includes(String(fold)), groups, actions]);
}

/** @returns {void} */
function followAddress() {
  // The element shows why a view failed.
  element.restore(toView(new URLSearchParams(location.search))).catch(() => {});
}

element.addEventListener("watershed-change", ({ detail: view }) => {
  const subject = view.focus ?? view.select;
  document.title = subject ? `${subject.split("/").at(-1)} · Watershed` : "Watershed";
  const address = new URL(location.href);
  address.search = toParameters(view).toString();
  history[stepOf(address.search) === stepOf(location.search) ? "replaceState" : "pushState"](null, "", address);
});
addEventListener("popstate", followAddress);
followAddress();
