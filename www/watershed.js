// <watershed-lineage>: loads the WASM that this browser can run, starts the layout worker and the panels, and passes
// calls on. It is one file, so that a host can inline it.

/** @import { Action, BundleFile, Direction, Inspection, SavedView, ViewPatch } from "./watershed" */

/**
 * `Viewer` in crates/viewer.
 * @typedef {object} Viewer
 * @property {(url: string) => void} setSource
 * @property {(width: number, height: number) => void} resize
 * @property {() => void} readTheme
 * @property {(patch: object) => void} restore
 * @property {() => SavedView} save
 * @property {(action: Action) => void} act
 * @property {(command: Uint8Array) => void} command
 * @property {() => void} fit
 * @property {(cause: string) => void} refuse
 * @property {() => Promise<string | undefined>} settled
 * @property {() => Inspection} inspect
 * @property {() => void} free
 *
 * @typedef {object} Outside What the viewer asks of this file.
 * @property {(url: string, abort: AbortSignal) => Promise<Response>} fetch
 * @property {(answer: ArrayBuffer | null, state: Uint8Array, abort: AbortSignal) => Promise<unknown>} compose
 * @property {(report: Uint8Array) => void} report
 * @typedef {{ new (host: HTMLElement, frame: HTMLElement, outside: Outside): Viewer }} ViewerClass
 *
 * @typedef {{ update(report: Uint8Array): void, free(): void }} Panels `Panels` in crates/panels.
 * @typedef {{ command(command: Uint8Array): void, folded(query: Uint8Array): Promise<unknown> }} Controls
 * @typedef {{ new (host: HTMLElement, frame: HTMLElement, controls: Controls, report: Uint8Array): Panels }} PanelsClass
 *
 * @typedef {{ answer?: ArrayBuffer | null, state?: Uint8Array, fold?: Uint8Array }} WorkerRequest
 * @typedef {(request: WorkerRequest, givenUp?: AbortSignal) => Promise<{ folded?: Uint8Array }>} Ask
 */

const VERSION = "BUNDLE_VERSION_IN_DEVELOPMENT";
const VIEW_ATTRIBUTES = ["focus", "select", "up", "down", "at", "context", "fold", "group"];
const DEFAULT_HOPS = 5;
/** A layout that ends this soon is quicker to wait for than a new worker. */
const WORKER_GRACE_MS = 50;
/** The panels wait for the first frame, but no longer than this. */
const PANELS_PATIENCE_MS = 2_500;

const styles = new CSSStyleSheet();
styles.replaceSync(":host { display: block; height: 100%; min-height: 320px }");

/** @type {Partial<Record<BundleFile, BodyInit>>} */
const provided = {};

/** @type {(files: typeof provided) => void} */
export const provide = (files) => void Object.assign(provided, files);

/** @type {(name: BundleFile) => string} */
const urlOf = (name) => new URL(`${name}?v=${VERSION}`, import.meta.url).href;

/** @type {(source: BlobPart) => string} */
const scriptUrl = (source) => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));

/**
 * @param {BundleFile} name
 * @returns {Promise<Response>}
 */
async function load(name) {
  if (provided[name]) return new Response(provided[name], { headers: { "content-type": "application/wasm" } });
  const response = await fetch(urlOf(name));
  if (!response.ok) throw new Error(`${name} could not be loaded (status ${response.status})`);
  return response;
}

/**
 * Shares one load among all elements, but forgets one that failed.
 * @template T
 * @param {() => Promise<T>} make
 * @returns {() => Promise<T>}
 */
function once(make) {
  /** @type {Promise<T> | undefined} */
  let made;
  return () =>
    (made ??= make().catch((error) => {
      made = undefined;
      throw error;
    }));
}

/**
 * Fetches a module's script and its WASM side by side. Calling the result starts it.
 * @param {"viewer-webgpu" | "viewer-webgl" | "panels"} name
 * @returns {Promise<() => Promise<any>>}
 */
async function prepare(name) {
  const script = provided[`${name}.js`] ? scriptUrl(await (await load(`${name}.js`)).blob()) : urlOf(`${name}.js`);
  const [glue, module] = await Promise.all([import(script), WebAssembly.compileStreaming(load(`${name}_bg.wasm`))]);
  return () => glue.default({ module_or_path: module }).then(() => glue);
}

/** @type {() => Promise<ViewerClass>} */
const viewerClass = once(async () => {
  const { gpu } = /** @type {{ gpu?: { requestAdapter(): Promise<unknown> } }} */ (/** @type {unknown} */ (navigator));
  // Finding an adapter can take as long as the download, and there usually is one.
  const likely = gpu && prepare("viewer-webgpu");
  likely?.catch(() => {});
  const adapter = await gpu?.requestAdapter().catch(() => null);
  const start = await (adapter && likely ? likely : prepare("viewer-webgl"));
  const { Viewer } = await start();
  styles.replaceSync(Viewer.styles());
  return Viewer;
});

/** @type {() => Promise<PanelsClass>} */
const panelsClass = once(async () => (await (await prepare("panels"))()).Panels);

/** Follows wasm-bindgen's glue in the worker's script. It is text, so that a host's bundler cannot rename its parts. */
const WORKER_MAIN = `
let composer;
onmessage = async ({ data: { module, answer, state, fold }, ports: [reply] }) => {
  try {
    composer ??= wasm_bindgen({ module_or_path: module }).then(() => new wasm_bindgen.Composer());
    const ready = await composer;
    if (!reply) return wasm_bindgen.Composer.rehearse();
    if (fold) return reply.postMessage({ folded: ready.folded(fold) });
    const started = performance.now();
    if (answer) {
      const { text = "", numbers = [] } = JSON.parse(new TextDecoder().decode(answer));
      ready.setAnswer(text, new Uint32Array(numbers), state);
    }
    const read = performance.now();
    ready.arrange(state);
    const layoutMs = performance.now() - read;
    const scene = ready.scene();
    reply.postMessage({ scene, layoutMs, workerMs: performance.now() - started }, [scene.buffer]);
  } catch (error) {
    reply?.postMessage({ error: (error.name === "Error" ? "" : "the layout failed: ") + error.message });
  }
};`;

// A worker's script must be of the page's origin, and a Blob is that wherever this file came from.
const workerParts = once(async () => {
  const glue = load("worker.js").then((response) => response.text());
  const [source, module] = await Promise.all([glue, WebAssembly.compileStreaming(load("worker_bg.wasm"))]);
  return { url: scriptUrl(source + WORKER_MAIN), module };
});

/**
 * Starts a worker that lives until `ended`. A layout cannot be interrupted, so one that is given up takes its worker
 * with it, and another starts.
 * @param {AbortSignal} ended
 * @returns {Promise<Ask>}
 */
async function startWorker(ended) {
  const { url, module } = await workerParts();
  ended.throwIfAborted();
  /** How to fail each request that has no reply yet. @type {Set<(error: Error) => void>} */
  const waiting = new Set();
  /** @type {Error | undefined} */
  let stopped;
  /** @type {(cause: string) => Error} */
  const stop = (cause) => {
    const error = new Error(cause);
    worker.terminate();
    waiting.forEach((fail) => fail(error));
    waiting.clear();
    return error;
  };
  const start = () => {
    const started = new Worker(url, { name: "watershed-layout" });
    started.postMessage({ module });
    started.onerror = () =>
      (stopped = stop("the layout worker could not run; the page's policy must allow workers from blob:"));
    return started;
  };
  let worker = start();
  ended.addEventListener("abort", () => (stopped = stop("the element was removed")));
  return (request, givenUp) =>
    new Promise((resolve, reject) => {
      if (stopped) return reject(stopped);
      waiting.add(reject);
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => {
        port1.close();
        waiting.delete(reject);
        if (data.error) reject(new Error(data.error));
        else resolve(data);
      };
      const replace = () => {
        if (!waiting.has(reject)) return;
        stop("a newer view was asked for");
        worker = start();
      };
      givenUp?.addEventListener("abort", () => setTimeout(replace, WORKER_GRACE_MS));
      worker.postMessage(request, request.answer ? [port2, request.answer] : [port2]);
    });
}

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

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [styles];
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
    this.#prefetch();
    const opensEmpty = !this.#foreseen.focus && !this.#foreseen.select;
    if (opensEmpty) panelsClass().catch(() => {});
    // Asking for an adapter holds this thread up, so the downloads start first.
    const [ask, Viewer] = await Promise.all([startWorker(ended), viewerClass()]).catch((error) => {
      if (!ended.aborted) this.#frame.textContent = `Watershed could not start: ${error.message}`;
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
    this.#frame.ariaBusy = "true";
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
      Object.assign(document.createElement("p"), { className: "panel gap toast", role: "alert", textContent }),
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
    return fetch(url, { signal: abort });
  }

  /** @type {(viewer: Viewer) => Promise<string | undefined>} */
  async #settle(viewer) {
    await this.#panelsReady;
    return viewer === this.#viewer ? viewer.settled() : undefined;
  }

  /**
   * Follows the element's size, the pixel ratio and the colour scheme.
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
