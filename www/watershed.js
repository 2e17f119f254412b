// <watershed-lineage>: starts the viewer, its worker and its panels, and passes calls on.
// The build puts each module in place of its import, so that a host has one file to load or inline.
import { afterInput, announce, emit, newsOf } from "./events.js";
import { download, exportView } from "./exports.js";
import { followSurroundings, hostLink, isInScroller } from "./host.js";
import { followAddress, fromLink, toLink, typed } from "./link.js";
import { followNews } from "./live.js";
import { panelsClass, provide, SCRIPT_URL, styles, viewerClass } from "./loader.js";
import { Source } from "./source.js";
import { startLayout } from "./workers.js";

export { followAddress, fromLink, provide, toLink };

/** @import { Controls, Panels, Viewer } from "./loader.js" */
/** @import { Ask } from "./workers.js" */
/** @import { Action, Direction, ExportFormat, ExportOptions, Inspection, SavedView, Token, ViewPatch } from "./watershed" */

/** Each is an attribute and a property, and a field of the view. */
const VIEW_FIELDS = "focus select mode up down at compare context fold group hide only lens list selected".split(" ");
/** Properties that only mirror an attribute. */
const MIRRORS = { src: "src", theme: "theme", view: "view", linkTemplate: "link-template", crossOrigin: "crossorigin" };
/** The panels wait for the first frame, but no longer than this. */
const PANELS_PATIENCE_MS = 2_500;

export class WatershedLineage extends HTMLElement {
  static observedAttributes = ["src", "crossorigin", "theme", "view", ...VIEW_FIELDS];

  static {
    /** @type {(name: string, accessors: ThisType<WatershedLineage> & PropertyDescriptor) => unknown} */
    const define = (name, accessors) =>
      Object.defineProperty(this.prototype, name, { configurable: true, ...accessors });
    for (const name of VIEW_FIELDS)
      define(name, {
        // `focus` is a method of every element, and React and Vue assign to any property that they find.
        get() {
          if (name === "focus") return this.#takeKeyboard;
          return Reflect.get({ ...(this.#viewer?.save() ?? this.#foreseen), ...this.#fields }, name);
        },
        set(value) {
          this.#setField(name, value ?? null);
        },
      });
    for (const [name, attribute] of Object.entries(MIRRORS))
      define(name, {
        get() {
          return this.getAttribute(attribute);
        },
        set(value) {
          if (value) this.setAttribute(attribute, value);
          else this.removeAttribute(attribute);
        },
      });
  }

  #frame = Object.assign(document.createElement("div"), { className: "frame" });
  /** @type {AbortController | undefined} */
  #life;
  /** These four are there while the element is connected, once each has started. @type {Viewer | undefined} */
  #viewer;
  /** @type {Panels | undefined} */
  #panels;
  /** @type {Source | undefined} */
  #source;
  /** @type {Ask | undefined} */
  #worker;
  /** Resolves once the panels are up, or have failed. @type {Promise<void> | undefined} */
  #panelsReady;
  /** @type {(viewer: Promise<Viewer>) => void} */
  #arrive = () => {};
  /** Calls wait on this, and so run in the order made, even before the element is connected. */
  #ready = this.#awaitViewer();
  /** @type {SavedView | undefined} */
  #kept;
  /** Attributes and properties set in one turn are one patch. @type {Record<string, unknown>} */
  #fields = {};
  /** What each was last set to, since a framework may repeat an equal list. @type {Record<string, string>} */
  #given = {};
  /** What has been asked for before there is a viewer. @type {Record<string, unknown>} */
  #foreseen = {};
  /** A saved view that is being fetched, or could not be. @type {{ id: string, done: Promise<void> } | undefined} */
  #opening;
  /** @type {{ name: string, view: SavedView } | undefined} */
  #opened;
  /** What the last event of each kind said. @type {Record<string, string>} */
  #announced = {};
  /** @type {Token | null} */
  #token = null;
  /** @type {unknown} */
  #data = null;

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = styles;
    root.append(this.#frame);
    afterInput(this.#frame, () => this.#announce());
  }

  connectedCallback() {
    if (this.#life) return;
    // What a page set before this script arrived hides the accessor.
    for (const name of Object.keys(this).filter((name) => Object.hasOwn(WatershedLineage.prototype, name))) {
      const value = Reflect.get(this, name);
      if (Reflect.deleteProperty(this, name)) Reflect.set(this, name, value);
    }
    this.#life = new AbortController();
    this.#arrive(this.#start(this.#life.signal));
  }

  // Moving an element disconnects and connects it in one turn, which should cost nothing.
  disconnectedCallback() {
    queueMicrotask(() => {
      if (this.isConnected || !this.#life) return;
      this.#kept = this.#viewer?.save() ?? this.#kept;
      this.#panels?.free();
      // A page may hold only a few WebGL contexts, and the browser would take back the host's own first.
      const context = this.#frame.querySelector("canvas")?.getContext("webgl2");
      this.#viewer?.free();
      context?.getExtension("WEBGL_lose_context")?.loseContext();
      this.#life.abort();
      this.#source?.end();
      this.#viewer = this.#life = this.#panels = this.#source = this.#worker = undefined;
      this.#foreseen = { ...this.#kept };
      this.#ready = this.#awaitViewer();
    });
  }

  /** @type {(name: string, before: string | null, value: string | null) => void} */
  attributeChangedCallback(name, before, value) {
    if (value === before) return;
    if (name === "src" || name === "crossorigin") this.#changeSource();
    else if (name === "theme") this.#viewer?.readTheme();
    else if (name !== "view") this.#setField(name, value);
    else if (value) this.open(value).catch(() => {});
  }

  /** @returns {Token | null} */
  get token() {
    return this.#token;
  }

  set token(token) {
    // A framework makes a new callback at each render, which is no reason to ask again.
    const isNews =
      (token ?? null) !== this.#token && !(typeof token === "function" && typeof this.#token === "function");
    this.#token = token ?? null;
    if (isNews) this.#changeSource();
  }

  /** @returns {unknown} */
  get data() {
    return this.#data;
  }

  set data(data) {
    if ((data ?? null) === this.#data) return;
    this.#data = data ?? null;
    this.#changeSource();
    const showAll = (/** @type {Viewer} */ viewer) => {
      this.#applyFields(viewer);
      const { focus, select } = viewer.save();
      if (this.#data && !focus && !select) viewer.restore({ select: "*" });
    };
    this.#ready.then(showAll).catch(() => {});
  }

  /** @returns {boolean} */
  get compact() {
    return this.hasAttribute("compact");
  }

  set compact(isCompact) {
    this.toggleAttribute("compact", Boolean(isCompact) || String(isCompact) === "");
  }

  /** @type {(patch: ViewPatch) => Promise<void>} */
  restore(patch) {
    this.#opening = undefined;
    this.#foresee(patch);
    return this.#change((viewer) => this.#apply(viewer, patch));
  }

  /** @type {(id: string) => Promise<void>} */
  async open(id) {
    const fetchView = async (/** @type {Viewer} */ viewer) => {
      const response = await this.#source?.request(`views/${encodeURIComponent(id)}`, "").catch(() => undefined);
      const reply = (await response?.json().catch(() => undefined)) ?? { error: "the companion cannot be reached" };
      if (this.#opening !== opening || viewer !== this.#viewer) return;
      if (!response?.ok) return viewer.refuse(reply.error, JSON.stringify(reply));
      [this.#opening, this.#opened] = [undefined, reply];
      this.#apply(viewer, reply.view);
    };
    const opening = (this.#opening = { id, done: this.#ready.then(fetchView) });
    await opening.done;
    await this.#change(() => {});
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

  /** @returns {string | null} */
  link() {
    return this.#source?.url ? `${this.#source.url}/?${toLink(this.save())}` : null;
  }

  /** @type {(format: ExportFormat, options?: ExportOptions) => Promise<Blob>} */
  async export(format, { partial = false, margin = 0 } = {}) {
    await this.settled();
    const [view, source, error] = [this.save(), this.#source, this.#viewer?.error()];
    if (!source || !this.#worker || this.inspect().assets === null)
      throw new Error(error ?? "there is no view to export");
    if (format !== "html" || !margin) return exportView(format, view, (await this.#worker({})).answer, partial);
    const response = await source.request("graph", `${source.lastQuery}&margin=${margin}`);
    if (!response.ok) throw new Error((await response.json()).error);
    return exportView(format, view, await response.arrayBuffer(), partial);
  }

  /** @returns {Promise<void>} */
  async settled() {
    await this.#settle(await this.#ready);
  }

  /** @returns {Inspection} */
  inspect() {
    const counters = { drawCalls: 0, layoutMs: 0, workerMs: 0, frameMs: 0, frames: 0, geometryBuilds: 0, zoom: 1 };
    const nothing = { backend: null, error: null, assets: null, gaps: [], cards: [], groups: [] };
    return this.#viewer?.inspect() ?? { ...counters, ...nothing };
  }

  /** @type {(options?: FocusOptions) => void} */
  #takeKeyboard = (options) => {
    const [stage, search] = [".stage", ".start input"].map(
      (it) => /** @type {HTMLElement?} */ (this.#frame.querySelector(it)),
    );
    (search ?? stage)?.focus(options);
  };

  /** @returns {Promise<Viewer>} */
  #awaitViewer() {
    /** @type {Promise<Viewer>} */
    const ready = new Promise((resolve) => (this.#arrive = resolve));
    ready.catch(() => {});
    return ready;
  }

  /** @type {(ended: AbortSignal) => Promise<Viewer>} */
  async #start(ended) {
    // A script that imports this file gets its turn to call `provide`, and to set properties.
    await Promise.resolve();
    ended.throwIfAborted();
    this.#frame.ariaBusy = "true";
    this.#changeSource();
    const opensEmpty = !this.#foreseen.focus && !this.#foreseen.select && !this.#opening && !this.#data;
    if (opensEmpty) panelsClass().catch(() => {});
    // Asking for an adapter holds this thread up, so the downloads start first.
    const [ask, Viewer] = await Promise.all([startLayout(ended), viewerClass()]).catch((error) => {
      const message = `Watershed could not start: ${error.message}`;
      if (!ended.aborted) Object.assign(this.#frame, { ariaBusy: null, textContent: message });
      if (!ended.aborted) emit(this, "error", { message });
      throw error;
    });
    ended.throwIfAborted();
    this.#frame.replaceChildren();
    this.#worker = ask;
    /** @type {Uint8Array} */
    let latest = new Uint8Array();
    const viewer = (this.#viewer = new Viewer(this.#frame, {
      fetch: (query, abort) => this.#source?.graph(query, abort) ?? Promise.reject(),
      compose: (answer, state, abort) => (answer && this.#source?.hold(), ask({ answer, state }, abort)),
      hostScrolls: () => isInScroller(this),
      // Later, since the panels or a listener may be calling the viewer just now.
      report: (report) => {
        latest = report;
        queueMicrotask(() => latest === report && (this.#panels?.update(report), this.#announce()));
      },
    }));
    viewer.setSource(this.#source?.url ?? "");
    this.#announced = { ...newsOf(viewer), ...this.#announced };
    if (this.#kept) viewer.restore(this.#kept);
    followSurroundings(this.#frame, viewer, ended);

    const patience = new Promise((resolve) => setTimeout(resolve, opensEmpty ? 0 : PANELS_PATIENCE_MS));
    const drawn = Promise.resolve(this.#opening?.done).then(() => (ended.aborted ? undefined : viewer.settled()));
    this.#panelsReady = Promise.race([drawn, patience])
      .then(panelsClass)
      .then((Panels) => {
        if (!ended.aborted) this.#panels = new Panels(this, this.#frame, this.#controls(ask), latest);
      })
      .catch((error) => this.#doWithoutPanels(error))
      .finally(() => (this.#frame.ariaBusy = null));
    this.#panelsReady.then(() => followNews(() => this.#source, viewer, ask, ended));
    return viewer;
  }

  /** @type {(ask: Ask) => Controls} */
  #controls(ask) {
    return {
      command: (command) => this.#viewer?.command(command),
      held: () => ask({}).then(({ answer, standings }) => [new Uint8Array(answer), standings]),
      request: (route, query, method, body, signal) =>
        this.#source?.request(route, query, { method, body, signal }) ?? Promise.reject(),
      download: async (format, partial, margin) =>
        download(await this.export(format, { partial, margin }), format, this.save()),
      view: () => JSON.stringify(this.save()),
      link: () => this.link(),
      copy: async (text) => navigator.clipboard.writeText(text),
      open: (id) => void this.open(id).catch(() => {}),
      savedName: () => {
        const [opened, now] = [this.#opened?.view, this.#viewer?.save()].map((it) =>
          String([it?.focus, it?.select, it?.frozen]),
        );
        return opened === now ? this.#opened?.name : undefined;
      },
      signIn: (token) => {
        this.token = token;
        this.#source?.request("session", "", { method: "POST" }).catch(() => {});
      },
      hostLink: (asset) => hostLink(this.getAttribute("link-template"), JSON.parse(asset)),
      navigate: (id, url) => emit(this, "navigate", { id, url }),
    };
  }

  /** The panels are what shows an answer's gaps, so the picture must not pass for whole. @type {(error: Error) => void} */
  #doWithoutPanels(error) {
    const textContent = `The controls did not load, so nothing here says what the picture may lack: ${error.message}`;
    this.#frame.append(
      Object.assign(document.createElement("p"), { className: "no-panels", role: "alert", textContent }),
    );
  }

  /** By default the companion is the one that served this file. @returns {void} */
  #changeSource() {
    if (!this.#life) return;
    const src = this.getAttribute("src");
    const base = src === null ? URL.parse(".", SCRIPT_URL) : URL.parse(src, document.baseURI);
    const url = base ? (base.origin + base.pathname).replace(/\/+$/, "") : "";
    const credentials = this.getAttribute("crossorigin") === "use-credentials" ? "include" : "same-origin";
    /** @type {Token} */
    const token = (request) => (typeof this.#token === "function" ? this.#token(request) : this.#token);
    this.#source?.end();
    this.#source = new Source({
      url,
      credentials,
      token: typeof this.#token === "function" ? token : this.#token,
      data: this.#data,
    });
    this.#foresee({});
    this.#viewer?.setSource(this.#source.url);
    if (this.#viewer && this.#opening) this.open(this.#opening.id).catch(() => {});
  }

  /** @type {(patch: Record<string, unknown>) => void} */
  #foresee(patch) {
    Object.assign(this.#foreseen, patch);
    queueMicrotask(() => this.#viewer || this.#source?.prefetch(this.#foreseen));
  }

  /** @type {(name: string, value: unknown) => void} */
  #setField(name, value) {
    const spelled = JSON.stringify(value);
    if (Array.isArray(value) && this.#given[name] === spelled) return;
    // A framework's reactive list is a proxy, which the viewer cannot read.
    [this.#given[name], this.#fields[name]] = [spelled, Array.isArray(value) ? [...value] : value];
    this.#foresee({ [name]: value });
    // The viewer shows why a field is refused.
    this.#ready.then((viewer) => this.#applyFields(viewer)).catch(() => {});
  }

  /** @type {(viewer: Viewer) => void} */
  #applyFields(viewer) {
    const patch = this.#fields;
    this.#fields = {};
    if (Object.keys(patch).length > 0) this.#apply(viewer, patch);
  }

  /** @type {(viewer: Viewer, patch: Record<string, unknown>) => void} */
  #apply(viewer, patch) {
    try {
      viewer.restore(typed(patch));
    } catch (error) {
      viewer.refuse(/** @type {Error} */ (error).message, "");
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

  /** @type {(viewer: Viewer) => Promise<string | undefined>} */
  async #settle(viewer) {
    await this.#panelsReady;
    await this.#opening?.done.catch(() => {});
    const error = viewer === this.#viewer ? await viewer.settled() : undefined;
    this.#announce();
    return error;
  }

  /** @returns {void} */
  #announce() {
    if (this.#viewer) announce(this, this.#announced, (this.#announced = newsOf(this.#viewer)));
  }
}

if (!customElements.get("watershed-lineage")) customElements.define("watershed-lineage", WatershedLineage);
