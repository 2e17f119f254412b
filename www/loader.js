// Loads the WASM that this browser can run, and starts the layout worker.

/** @import { Action, BundleFile, Inspection, SavedView } from "./watershed" */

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
 * @typedef {object} Outside What the viewer asks of the element.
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
/** A layout that ends this soon is quicker to wait for than a new worker. */
const WORKER_GRACE_MS = 50;
/** A browser optimises only code that has run a lot. The worker rehearses once at its start, and the rest in a lull. */
const REHEARSALS = 12;
const LULL_MS = 1_000;

/** The viewer's, and the panels'. */
export const styles = [new CSSStyleSheet(), new CSSStyleSheet()];
styles[0].replaceSync(":host { display: block; height: 100%; min-height: 320px }");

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
export const viewerClass = once(async () => {
  const { gpu } = /** @type {{ gpu?: { requestAdapter(): Promise<unknown> } }} */ (/** @type {unknown} */ (navigator));
  // Finding an adapter can take as long as the download, and there usually is one.
  const likely = gpu && prepare("viewer-webgpu");
  likely?.catch(() => {});
  const adapter = await gpu?.requestAdapter().catch(() => null);
  const start = await (adapter && likely ? likely : prepare("viewer-webgl"));
  const { Viewer } = await start();
  styles[0].replaceSync(Viewer.styles());
  return Viewer;
});

/** @type {() => Promise<PanelsClass>} */
export const panelsClass = once(async () => {
  const { Panels } = await (await prepare("panels"))();
  styles[1].replaceSync(Panels.styles());
  return Panels;
});

/** Follows wasm-bindgen's glue in the worker's script. It is text, so that a host's bundler cannot rename its parts. */
const WORKER_MAIN = `
let composer, pause, rehearsals = ${REHEARSALS};
const rehearse = () => {
  wasm_bindgen.Composer.rehearse();
  if (--rehearsals) pause = setTimeout(rehearse, rehearsals === ${REHEARSALS - 1} ? ${LULL_MS} : 0);
};
onmessage = async ({ data: { module, answer, state, fold }, ports: [reply] }) => {
  try {
    composer ??= wasm_bindgen({ module_or_path: module }).then(() => new wasm_bindgen.Composer());
    const ready = await composer;
    if (!reply) return rehearse();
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
    clearTimeout(pause);
    if (rehearsals) pause = setTimeout(rehearse, ${LULL_MS});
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
export async function startWorker(ended) {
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
