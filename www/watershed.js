// <watershed-lineage>: loads the WASM that this browser can run, starts the layout worker, and passes calls on.

/** @import { BundleFile, Direction, Inspection, SavedView, ViewPatch } from "./watershed" */

/**
 * `Viewer` in crates/viewer.
 * @typedef {object} Viewer
 * @property {(url: string) => void} setSource
 * @property {(width: number, height: number) => void} resize
 * @property {() => void} readTheme
 * @property {(patch: object) => void} restore
 * @property {() => SavedView} save
 * @property {(verb: string, asset: string, direction: Direction) => void} act
 * @property {() => void} fit
 * @property {(cause: string) => void} refuse
 * @property {() => Promise<string | undefined>} settled
 * @property {() => Inspection} inspect
 * @property {() => void} free
 *
 * @typedef {(answer: Uint8Array | null, state: Uint8Array) => Promise<unknown>} Compose
 * @typedef {{ new (host: HTMLElement, frame: HTMLElement, compose: Compose): Viewer }} ViewerClass
 */

const VERSION = "BUNDLE_VERSION_IN_DEVELOPMENT";
const VIEW_ATTRIBUTES = ["focus", "select", "up", "down", "at", "context", "fold"];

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

/** @type {() => Promise<ViewerClass>} */
const viewerClass = once(async () => {
  const { gpu } = /** @type {{ gpu?: { requestAdapter(): Promise<unknown> } }} */ (/** @type {unknown} */ (navigator));
  const bundle = (await gpu?.requestAdapter().catch(() => null)) ? "viewer-webgpu" : "viewer-webgl";
  const glueUrl = provided[`${bundle}.js`]
    ? scriptUrl(await (await load(`${bundle}.js`)).blob())
    : urlOf(`${bundle}.js`);
  const [glue, module] = await Promise.all([import(glueUrl), WebAssembly.compileStreaming(load(`${bundle}_bg.wasm`))]);
  await glue.default({ module_or_path: module });
  styles.replaceSync(glue.Viewer.styles());
  return glue.Viewer;
});

/** Follows wasm-bindgen's glue in the worker's script. It is text, so that a host's bundler cannot rename its parts. */
const WORKER_MAIN = `
let composer;
onmessage = async ({ data: { module, answer, state }, ports: [reply] }) => {
  try {
    composer ??= wasm_bindgen({ module_or_path: module }).then(() => new wasm_bindgen.Composer());
    const ready = await composer;
    if (!reply) return wasm_bindgen.Composer.rehearse();
    if (answer) ready.setAnswer(answer, state);
    const started = performance.now();
    const scene = ready.compose(state);
    reply.postMessage({ scene, layoutMs: performance.now() - started }, [scene.buffer]);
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
 * Starts a worker that lives until `ended`.
 * @param {AbortSignal} ended
 * @returns {Promise<Compose>}
 */
async function startWorker(ended) {
  const { url, module } = await workerParts();
  ended.throwIfAborted();
  const worker = new Worker(url, { name: "watershed-layout" });
  worker.postMessage({ module });
  /** @type {Error | undefined} */
  let stopped;
  /** @type {((error: Error) => void) | undefined} */
  let fail;
  /** @type {(cause: string) => void} */
  const stop = (cause) => {
    worker.terminate();
    stopped = new Error(cause);
    fail?.(stopped);
  };
  worker.onerror = () => stop("the layout worker could not run; the page's policy must allow workers from blob:");
  ended.addEventListener("abort", () => stop("the element was removed"));
  // The viewer makes one request at a time.
  return (answer, state) =>
    new Promise((resolve, reject) => {
      if (stopped) return reject(stopped);
      fail = reject;
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => {
        port1.close();
        if (data.error) reject(new Error(data.error));
        else resolve(data);
      };
      worker.postMessage({ answer, state }, answer ? [port2, /** @type {ArrayBuffer} */ (answer.buffer)] : [port2]);
    });
}

/**
 * Takes numbers and the fold as attributes and links spell them, too.
 * @param {Record<string, unknown>} patch
 * @returns {Record<string, unknown>}
 */
function typed(patch) {
  const fields = Object.entries(patch).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    fields.map(([name, value]) => {
      if (name === "fold" && typeof value === "string") return [name, value !== "off" && value !== "false"];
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
      this.#viewer?.free();
      this.#life.abort();
      this.#viewer = this.#life = undefined;
      this.#ready = this.#awaitViewer();
    });
  }

  /** @type {(name: string, before: string | null, value: string | null) => void} */
  attributeChangedCallback(name, before, value) {
    if (value === before) return;
    if (name === "src") return this.#viewer?.setSource(this.#source());
    if (name === "theme") return this.#viewer?.readTheme();
    this.#attributes[name] = value;
    // The viewer shows why an attribute is refused.
    this.#ready.then((viewer) => this.#applyAttributes(viewer)).catch(() => {});
  }

  /** @type {(patch: ViewPatch) => Promise<void>} */
  restore(patch) {
    return this.#change((viewer) => this.#apply(viewer, patch));
  }

  /** @type {(asset: string, direction: Direction) => Promise<void>} */
  expand(asset, direction) {
    return this.#act("expand", asset, direction);
  }

  /** @type {(asset: string, direction: Direction) => Promise<void>} */
  collapse(asset, direction) {
    return this.#act("collapse", asset, direction);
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
    await (await this.#ready).settled();
  }

  /** @returns {Inspection} */
  inspect() {
    const counters = { drawCalls: 0, layoutMs: 0, frameMs: 0, frames: 0, geometryBuilds: 0 };
    return this.#viewer?.inspect() ?? { backend: null, ...counters, zoom: 1, error: null, gaps: [], cards: [] };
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
    const [Viewer, compose] = await Promise.all([viewerClass(), startWorker(ended)]).catch((error) => {
      if (!ended.aborted) this.#frame.textContent = `Watershed could not start: ${error.message}`;
      throw error;
    });
    ended.throwIfAborted();
    this.#frame.replaceChildren();
    const viewer = (this.#viewer = new Viewer(this, this.#frame, compose));
    viewer.setSource(this.#source());
    if (this.#kept) viewer.restore(this.#kept);
    this.#observe(viewer, ended);
    return viewer;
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

  /** An action names a card, so the cards must be there first. @type {(verb: string, asset: string, direction: Direction) => Promise<void>} */
  async #act(verb, asset, direction) {
    await this.settled();
    await this.#change((viewer) => viewer.act(verb, asset, direction));
  }

  /** @type {(change: (viewer: Viewer) => void) => Promise<void>} */
  async #change(change) {
    const viewer = await this.#ready;
    change(viewer);
    const error = await viewer.settled();
    if (error) throw new Error(error);
  }
}

if (!customElements.get("watershed-lineage")) customElements.define("watershed-lineage", WatershedLineage);
