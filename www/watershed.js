// <watershed-lineage>: starts the viewer, its worker and its panels, and passes calls on.
// The build puts loader.js in place of this import, so that a host has one file to load or inline.
import { panelsClass, provide, startWorker, styles, viewerClass } from "./loader.js";

export { provide };

/** @import { Controls, Panels, Viewer } from "./loader.js" */
/** @import { Action, Direction, Inspection, SavedView, ViewPatch } from "./watershed" */

const VIEW_ATTRIBUTES = ["focus", "select", "up", "down", "at", "context", "fold", "group"];
const DEFAULT_HOPS = 5;
/** The panels wait for the first frame, but no longer than this. */
const PANELS_PATIENCE_MS = 2_500;

/**
 * The URL that the viewer will ask for first, so that the data can travel beside the code. A wrong guess costs only a
 * request. Mirrors `ViewState::query`.
 * @param {string} source
 * @param {Record<string, any>} view
 * @returns {string | undefined}
 */
function firstRequest(source, { at, context, focus, select, up, down, actions }) {
  if (!focus && !select) return undefined;
  const subject = focus ? { focus, up: up ?? DEFAULT_HOPS, down: down ?? DEFAULT_HOPS } : { select };
  const query = new URLSearchParams({ ...(at && { at }), ...(context && { context }), ...subject });
  for (const { verb, direction, id, from } of Array.isArray(actions) ? actions : []) {
    const [side, hops] = [`${direction}:${id}`, direction === "upstream" ? "up" : "down"];
    if (verb === "expand" && !query.has("expand", side)) query.append("expand", side);
    if (verb === "depth" && focus && from > Number(query.get(hops))) query.set(hops, from);
  }
  return `${source.replace(/\/+$/, "")}/api/v1/graph?${query}&format=packed`;
}

/**
 * Takes numbers, the fold and the groups as attributes and links spell them, too.
 * @param {Record<string, unknown>} patch
 * @returns {Record<string, unknown>}
 */
function typed(patch) {
  const fields = Object.entries(patch).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    fields.map(([name, value]) => {
      if (name === "fold" && typeof value === "string") return [name, value !== "off" && value !== "false"];
      if (name === "group" && typeof value === "string")
        return [name, value.split(/[\s,]+/).filter((by) => by && by !== "none")];
      if (name !== "up" && name !== "down") return [name, value];
      if (value === null || value === "") return [name, null];
      if (/^\d{1,9}$/.test(String(value))) return [name, Number(value)];
      throw new TypeError(`\`${name}\` must be a whole number of hops, not "${value}"`);
    }),
  );
}

export class WatershedLineage extends HTMLElement {
  static observedAttributes = ["src", "theme", ...VIEW_ATTRIBUTES];

  #frame = Object.assign(document.createElement("div"), { className: "frame" });
  /** @type {Viewer | undefined} */
  #viewer;
  /** @type {AbortController | undefined} */
  #life;
  /** @type {(viewer: Promise<Viewer>) => void} */
  #arrive = () => {};
  /** Calls wait on this, and so run in the order made, even before the element is connected. */
  #ready = this.#awaitViewer();
  /** @type {SavedView | undefined} */
  #kept;
  /** Attributes set in one turn are one patch. @type {Record<string, string | null>} */
  #attributes = {};
  /** What has been asked for before there is a viewer. @type {Record<string, unknown>} */
  #foreseen = {};
  /** @type {{ url: string, response: Promise<Response>, request: AbortController } | undefined} */
  #early;
  /** @type {Panels | undefined} */
  #panels;
  /** Resolves once they are up, or have failed. @type {Promise<void> | undefined} */
  #panelsReady;
  /** When Back or Forward was last used. */
  #movedMs = -Infinity;

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = styles;
    root.append(this.#frame);
  }

  connectedCallback() {
    if (this.#life) return;
    this.#life = new AbortController();
    this.#arrive(this.#start(this.#life.signal));
  }

  // Moving an element disconnects and connects it in one turn, which should cost nothing.
  disconnectedCallback() {
    queueMicrotask(() => {
      if (this.isConnected || !this.#life) return;
      this.#kept = this.#viewer?.save() ?? this.#kept;
      this.#panels?.free();
      this.#viewer?.free();
      this.#life.abort();
      this.#early?.request.abort();
      this.#viewer = this.#life = this.#panels = this.#early = undefined;
      this.#foreseen = { ...this.#kept };
      this.#ready = this.#awaitViewer();
    });
  }

  /** @type {(name: string, before: string | null, value: string | null) => void} */
  attributeChangedCallback(name, before, value) {
    if (value === before) return;
    if (name === "src") return this.#viewer?.setSource(this.#source());
    if (name === "theme") return this.#viewer?.readTheme();
    this.#attributes[name] = value;
    this.#foresee({ [name]: value });
    // The viewer shows why an attribute is refused.
    this.#ready.then((viewer) => this.#applyAttributes(viewer)).catch(() => {});
  }

  /** @type {(patch: ViewPatch) => Promise<void>} */
  restore(patch) {
    this.#foresee(patch);
    return this.#change((viewer) => this.#apply(viewer, patch));
  }

  /** @type {(asset: string, direction: Direction) => Promise<void>} */
  expand(asset, direction) {
    return this.#act({ verb: "expand", id: asset, direction });
  }

  /** @type {(asset: string, direction: Direction) => Promise<void>} */
  collapse(asset, direction) {
    return this.#act({ verb: "collapse", id: asset, direction });
  }

  /** @type {(group: string) => Promise<void>} */
  openGroup(group) {
    return this.#act({ verb: "open", id: group });
  }

  /** @type {(group: string) => Promise<void>} */
  closeGroup(group) {
    return this.#act({ verb: "close", id: group });
  }

  /** @returns {Promise<void>} */
  tidy() {
    return this.#act({ verb: "tidy" });
  }

  /** @returns {Promise<void>} */
  async fit() {
    await this.settled();
    await this.#change((viewer) => viewer.fit());
  }

  /** @returns {SavedView} */
  save() {
    const saved = this.#viewer?.save() ?? this.#kept;
    if (!saved) throw new Error("the viewer is still starting; await settled() first");
    return saved;
  }

  /** @returns {Promise<void>} */
  async settled() {
    await this.#settle(await this.#ready);
  }

  /** @returns {Inspection} */
  inspect() {
    const counters = { drawCalls: 0, layoutMs: 0, workerMs: 0, frameMs: 0, frames: 0, geometryBuilds: 0 };
    return (
      this.#viewer?.inspect() ?? { backend: null, ...counters, zoom: 1, error: null, gaps: [], cards: [], groups: [] }
    );
  }

  /** @returns {Promise<Viewer>} */
  #awaitViewer() {
    /** @type {Promise<Viewer>} */
    const ready = new Promise((resolve) => (this.#arrive = resolve));
    ready.catch(() => {});
    return ready;
  }

  /** @type {(ended: AbortSignal) => Promise<Viewer>} */
  async #start(ended) {
    // A script that imports this file gets its turn to call `provide`.
    await Promise.resolve();
    this.#frame.ariaBusy = "true";
    this.#prefetch();
    const opensEmpty = !this.#foreseen.focus && !this.#foreseen.select;
    if (opensEmpty) panelsClass().catch(() => {});
    // Asking for an adapter holds this thread up, so the downloads start first.
    const [ask, Viewer] = await Promise.all([startWorker(ended), viewerClass()]).catch((error) => {
      if (!ended.aborted)
        Object.assign(this.#frame, { ariaBusy: null, textContent: `Watershed could not start: ${error.message}` });
      throw error;
    });
    ended.throwIfAborted();
    this.#frame.replaceChildren();
    /** @type {Uint8Array} */
    let latest = new Uint8Array();
    const viewer = (this.#viewer = new Viewer(this, this.#frame, {
      fetch: (url, abort) => this.#fetch(url, abort),
      compose: (answer, state, abort) => ask({ answer, state }, abort),
      // Later, since the panels may be calling the viewer just now.
      report: (report) => {
        latest = report;
        queueMicrotask(() => latest === report && this.#panels?.update(report));
      },
    }));
    viewer.setSource(this.#source());
    if (this.#kept) viewer.restore(this.#kept);
    this.#observe(viewer, ended);

    /** @type {Controls} */
    const controls = {
      command: (command) => this.#viewer?.command(command),
      folded: async (fold) => (await ask({ fold })).folded,
    };
    const patience = new Promise((resolve) => setTimeout(resolve, opensEmpty ? 0 : PANELS_PATIENCE_MS));
    this.#panelsReady = Promise.race([viewer.settled(), patience])
      .then(panelsClass)
      .then((Panels) => {
        if (!ended.aborted) this.#panels = new Panels(this, this.#frame, controls, latest);
      })
      .catch((error) => this.#doWithoutPanels(error))
      .finally(() => (this.#frame.ariaBusy = null));
    return viewer;
  }

  /** The panels are what shows an answer's gaps, so the picture must not pass for whole. @type {(error: Error) => void} */
  #doWithoutPanels(error) {
    const textContent = `The controls did not load, so nothing here says what the picture may lack: ${error.message}`;
    this.#frame.append(
      Object.assign(document.createElement("p"), { className: "no-panels", role: "alert", textContent }),
    );
  }

  /** @type {(patch: Record<string, unknown>) => void} */
  #foresee(patch) {
    Object.assign(this.#foreseen, patch);
    queueMicrotask(() => this.#prefetch());
  }

  /** @returns {void} */
  #prefetch() {
    const url = this.#life && !this.#viewer && firstRequest(this.#source(), this.#foreseen);
    if (!url || url === this.#early?.url) return;
    this.#early?.request.abort();
    const request = new AbortController();
    this.#early = { url, request, response: fetch(url, { signal: request.signal }) };
    this.#early.response.catch(() => {});
  }

  /** @type {(url: string, abort: AbortSignal) => Promise<Response>} */
  #fetch(url, abort) {
    const early = this.#early;
    this.#early = undefined;
    if (early?.url === url) {
      abort.addEventListener("abort", () => early.request.abort());
      return early.response;
    }
    early?.request.abort();
    // Chromium cancels a page's requests when one move through its history overtakes another.
    const send = () => fetch(url, { signal: abort });
    return send().catch((error) => (performance.now() - this.#movedMs < 1_000 ? send() : Promise.reject(error)));
  }

  /** @type {(viewer: Viewer) => Promise<string | undefined>} */
  async #settle(viewer) {
    await this.#panelsReady;
    return viewer === this.#viewer ? viewer.settled() : undefined;
  }

  /**
   * Follows the element's size, the pixel ratio, the colour scheme and moves through history.
   * @type {(viewer: Viewer, ended: AbortSignal) => void}
   */
  #observe(viewer, ended) {
    const refresh = () => {
      viewer.resize(this.#frame.clientWidth, this.#frame.clientHeight);
      viewer.readTheme();
    };
    const followRatio = () => {
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", followRatio, {
        signal: ended,
        once: true,
      });
      refresh();
    };
    followRatio();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh, { signal: ended });
    addEventListener("popstate", () => (this.#movedMs = performance.now()), { signal: ended });
    const observer = new ResizeObserver(() => viewer.resize(this.#frame.clientWidth, this.#frame.clientHeight));
    observer.observe(this.#frame);
    ended.addEventListener("abort", () => observer.disconnect());
  }

  /** By default, the companion that served this file. @returns {string} */
  #source() {
    const source = this.getAttribute("src");
    const { origin, pathname } = source === null ? new URL(".", import.meta.url) : new URL(source, document.baseURI);
    return origin + pathname;
  }

  /** @type {(viewer: Viewer) => void} */
  #applyAttributes(viewer) {
    const patch = this.#attributes;
    this.#attributes = {};
    if (Object.keys(patch).length > 0) this.#apply(viewer, patch);
  }

  /** @type {(viewer: Viewer, patch: Record<string, unknown>) => void} */
  #apply(viewer, patch) {
    try {
      viewer.restore(typed(patch));
    } catch (error) {
      viewer.refuse(/** @type {Error} */ (error).message);
      throw error;
    }
  }

  /** An action names a card, so the cards must be there first. @type {(action: Action) => Promise<void>} */
  async #act(action) {
    await this.settled();
    await this.#change((viewer) => viewer.act(action));
  }

  /** @type {(change: (viewer: Viewer) => void) => Promise<void>} */
  async #change(change) {
    const viewer = await this.#ready;
    change(viewer);
    const error = await this.#settle(viewer);
    if (error) throw new Error(error);
  }
}

if (!customElements.get("watershed-lineage")) customElements.define("watershed-lineage", WatershedLineage);
