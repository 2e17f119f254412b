// A view as a query string, and a page's address kept in step with an element.

/** @import { SavedView, ViewPatch, WatershedLineage } from "./watershed" */

export const DEFAULT_HOPS = 5;
const DEFAULT_GROUP = "job";
const TEXTS = /** @type {const} */ ([
  "focus",
  "select",
  "mode",
  "at",
  "compare",
  "context",
  "frozen",
  "lens",
  "selected",
]);
const HOPS = /** @type {const} */ (["up", "down"]);
const FILTERS = /** @type {const} */ (["hide", "only"]);
const VERBS = ["expand", "collapse", "reveal", "open", "close", "depth", "tidy"];

/**
 * Takes a patch's fields as attributes and links spell them, too.
 * @param {Record<string, any>} patch
 * @returns {Record<string, any>}
 */
export function typed(patch) {
  /** @type {(name: string, value: any) => unknown} */
  const read = (name, value) => {
    if (name === "up" || name === "down") {
      if (value === null || value === "") return null;
      if (/^\d{1,9}$/.test(String(value))) return Number(value);
      throw new TypeError(`\`${name}\` must be a whole number of hops, not "${value}"`);
    }
    if (typeof value !== "string") return value;
    if (name === "fold" || name === "list") return value !== "off" && value !== "false";
    if (name === "group") return value.split(/[\s,]+/).filter((by) => by && by !== "none");
    return name === "hide" || name === "only" ? (value.match(/(?:"[^"]*"|\S)+/g) ?? []) : value;
  };
  const given = Object.entries(patch).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, read(name, value)]));
}

/** @type {(verb: string, value: string) => object} */
function toAction(verb, value) {
  if (verb === "tidy") return { verb };
  if (verb === "open" || verb === "close") return { verb, id: value };
  const [direction, rest] = [value.split(":")[0], value.slice(value.indexOf(":") + 1)];
  return verb === "depth" ? { verb, direction, from: Number(rest) } : { verb, direction, id: rest };
}

/**
 * Names every field, so that what the link leaves out goes back to its default.
 * @param {string} search
 * @returns {ViewPatch}
 */
export function fromLink(search) {
  const parameters = new URLSearchParams(search);
  const actions = [...parameters].filter(([name]) => VERBS.includes(name)).map((entry) => toAction(...entry));
  const fields = [...TEXTS, ...HOPS, "fold", "group", "list"].map((name) => [name, parameters.get(name)]);
  const filters = FILTERS.map((name) => [name, parameters.getAll(name).filter(Boolean)]);
  const parts = parameters.get("camera")?.split(",") ?? [];
  const [x, y, zoom, rate] = parts.map(Number);
  const camera = parts.length > 4 ? { card: parts.slice(4).join(","), x, y, zoom, rate } : null;
  return { ...Object.fromEntries([...fields, ...filters]), actions, camera };
}

/** @type {(view: SavedView) => string} */
export function toLink(view) {
  const [parameters, { camera }] = [new URLSearchParams(), view];
  for (const name of TEXTS) if (view[name]) parameters.set(name, view[name]);
  if (camera) parameters.set("camera", [camera.x, camera.y, camera.zoom, camera.rate, camera.card].join());
  for (const name of HOPS) if (view[name] !== DEFAULT_HOPS) parameters.set(name, String(view[name]));
  if (!view.fold) parameters.set("fold", "off");
  if (view.list) parameters.set("list", "on");
  if (String(view.group) !== DEFAULT_GROUP) parameters.set("group", String(view.group) || "none");
  for (const name of FILTERS) for (const term of view[name]) parameters.append(name, term);
  for (const { verb, direction, id, from } of view.actions)
    parameters.append(verb, [direction, id, from].filter((part) => part !== undefined).join(":"));
  // A chat would take a final `*` or `.` for punctuation.
  return parameters.toString().replace(/\*|[._-]$/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/**
 * A link's view in one spelling, and without its selection and camera, which Back passes over.
 * @type {(search: string) => string}
 */
function stepOf(search) {
  const { actions, up, down, fold, list, group, hide, only, ...rest } = fromLink(search);
  const named = { ...rest, lens: rest.lens?.toLowerCase(), selected: null };
  const texts = TEXTS.map((name) => named[name]?.trim() || null);
  const hops = [up, down].map((given) => Number(String(given ?? "") || DEFAULT_HOPS));
  const read = typed({ fold: fold ?? true, list: list ?? false, group: String(group ?? DEFAULT_GROUP).toLowerCase() });
  const groups = [[...new Set(read.group)].filter((by) => by !== "job"), read.group.includes("job")];
  return JSON.stringify([texts, hops, read.fold, read.list, groups, hide, only, actions]);
}

/**
 * Makes the page's address a link to the element's view. In a frame it is only read, since history is the host's.
 * @param {WatershedLineage} element
 * @param {ViewPatch} [opening] What an address without a query shows.
 * @returns {void}
 */
export function followAddress(element, opening) {
  const savedId = () => new URLSearchParams(location.search).get("view");
  const follow = () => {
    const id = savedId();
    // The element shows why a view failed.
    (id ? element.open(id) : element.restore((!location.search && opening) || fromLink(location.search))).catch(
      () => {},
    );
  };
  follow();
  if (self !== top) return;
  addEventListener("popstate", follow);
  element.addEventListener("watershed-change", ({ detail: view }) => {
    const address = new URL(location.href);
    address.search = toLink(view);
    const isSame = savedId() || (opening && !location.search) || stepOf(address.search) === stepOf(location.search);
    history[isSame ? "replaceState" : "pushState"](null, "", address);
  });
}
