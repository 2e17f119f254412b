// Loads the WASM that this browser can run.

/** @import { Action, BundleFile, ExportFormat, Inspection, Provided, SavedView } from "./watershed" */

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
 * @property {(repaints: boolean) => void} pulse
 * @property {(cause: string, reply: string) => void} refuse
 * @property {() => string | undefined} focusId
 * @property {() => string | undefined} selectedId
 * @property {() => string | undefined} error
 * @property {() => Promise<string | undefined>} settled
 * @property {() => Inspection} inspect
 * @property {() => void} free
 *
 * @typedef {object} Outside What the viewer asks of the element.
 * @property {(query: string, abort: AbortSignal) => Promise<Response>} fetch
 * @property {() => boolean} hostScrolls
 * @property {(answer: ArrayBuffer | null, state: Uint8Array, abort: AbortSignal) => Promise<unknown>} compose
 * @property {(report: Uint8Array) => void} report
 * @typedef {{ new (frame: HTMLElement, outside: Outside): Viewer }} ViewerClass
 *
 * @typedef {{ update(report: Uint8Array): void, free(): void }} Panels `Panels` in crates/panels.
 * @typedef {{ new (host: HTMLElement, frame: HTMLElement, controls: Controls, report: Uint8Array): Panels }} PanelsClass
 *
 * @typedef {object} Controls What the panels ask of the element.
 * @property {(command: Uint8Array) => void} command
 * @property {() => Promise<[Uint8Array, Uint8Array]>} held
 * @property {(route: string, query: string, method?: string, body?: string, signal?: AbortSignal) => Promise<Response>} request
 * @property {(format: ExportFormat, partial: boolean, margin: number) => Promise<void>} download
 * @property {() => string} view
 * @property {() => string | null} link
 * @property {(text: string) => Promise<void>} copy
 * @property {(id: string) => void} open
 * @property {() => string | undefined} savedName
 * @property {(token: string) => void} signIn
 * @property {(asset: string) => string | undefined} hostLink
 * @property {(id: string, url: string) => boolean} navigate
 */

const VERSION = "BUNDLE_VERSION_IN_DEVELOPMENT";
/** Named, since a bundler takes `new URL(…, import.meta.url)` for a file of its own. */
export const SCRIPT_URL = import.meta.url;
const MODULES = /** @type {const} */ (["worker", "local", "panels", "viewer-webgpu", "viewer-webgl"]);
/** @type {BundleFile[]} */
export const BUNDLE_FILES = ["watershed.js"];
for (const name of MODULES) BUNDLE_FILES.push(`${name}.js`, `${name}_bg.wasm`);

/** The viewer's, and the panels'. */
export const styles = [new CSSStyleSheet(), new CSSStyleSheet()];
styles[0].replaceSync(":host { display: block; height: 100%; min-height: 320px }");

/** @type {Provided} */
const provided = {};

/** @type {(files: Provided) => void} */
export const provide = (files) => void Object.assign(provided, files);

/** @type {(name: BundleFile) => string} */
const urlOf = (name) => new URL(`${name}?v=${VERSION}`, SCRIPT_URL).href;

/** @type {(source: BlobPart) => string} */
export const scriptUrl = (source) => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));

/**
 * @param {BundleFile} name
 * @returns {Promise<Response>}
 */
export async function load(name) {
  const given = provided[name];
  const body = typeof given === "function" ? await given() : given;
  if (body) return new Response(body, { headers: { "content-type": "application/wasm" } });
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
export function once(make) {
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
  const script = async () =>
    provided[`${name}.js`] ? scriptUrl(await (await load(`${name}.js`)).blob()) : urlOf(`${name}.js`);
  const imported =
    provided.modules?.[name]() ?? script().then((url) => import(/* @vite-ignore */ /* webpackIgnore: true */ url));
  const [glue, module] = await Promise.all([imported, WebAssembly.compileStreaming(load(`${name}_bg.wasm`))]);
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
