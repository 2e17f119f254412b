// The two workers: one lays out, and one answers from data and writes exports.
import { load, once, scriptUrl } from "./loader.js";

/** @typedef {(request: Record<string, unknown>, givenUp?: AbortSignal) => Promise<any>} Ask */

/** A layout that ends this soon is quicker to wait for than a new worker. */
const WORKER_GRACE_MS = 50;
/** A browser optimises only code that has run a lot. The worker rehearses once at its start, and the rest in a lull. */
const REHEARSALS = 12;
const LULL_MS = 1_000;

/** These follow wasm-bindgen's glue in a worker's script. They are text, so that a host's bundler cannot rename parts. */
const LAYOUT_MAIN = `
let pause, held, isPatched, rehearsals = ${REHEARSALS};
const make = () => new wasm_bindgen.Composer();
const idle = () => {
  wasm_bindgen.Composer.rehearse();
  if (--rehearsals) pause = setTimeout(idle, rehearsals === ${REHEARSALS - 1} ? ${LULL_MS} : 0);
};
const read = (bytes) => ({ text: "", numbers: [], pins: [], ...(bytes && JSON.parse(new TextDecoder().decode(bytes))) });
const serve = (composer, { answer, state, newer, rest }) => {
  if (newer || rest !== undefined) {
    const { text, numbers } = read(newer ?? rest);
    if (newer) return [{ absent: composer.hear(text, new Uint32Array(numbers)) }];
    const hasChanged = composer.follow(text, new Uint32Array(numbers));
    isPatched ||= hasChanged;
    return [{ hasChanged }];
  }
  if (!state && isPatched) {
    const [text, numbers] = composer.repack();
    [held, isPatched] = [new TextEncoder().encode(JSON.stringify({ ...read(held), text, numbers: [...numbers] })).buffer, false];
  }
  if (!state) return [{ answer: held, standings: composer.standings() }];
  const started = performance.now();
  if (answer) {
    const { text, numbers, pins } = read(answer);
    composer.setAnswer(text, new Uint32Array(numbers), new Uint8Array(pins), state);
    [held, isPatched] = [answer, false];
  }
  const readMs = performance.now();
  composer.arrange(state);
  const layoutMs = performance.now() - readMs;
  const scene = composer.scene();
  clearTimeout(pause);
  if (rehearsals) pause = setTimeout(idle, ${LULL_MS});
  return [{ scene, layoutMs, workerMs: performance.now() - started }, [scene.buffer]];
};`;
const LOCAL_MAIN = `
const make = () => new wasm_bindgen.Local(), idle = () => {};
const serve = (local, { bytes, route, query, format, view, answer, partial, files }) => {
  if (bytes) return [{ warnings: local.load(new Uint8Array(bytes), Date.now()) }];
  files?.forEach(([name, gzip]) => local.addFile(name, new Uint8Array(gzip)));
  const reply = route ? local.respond(route, query) : {};
  const { status, body = local.write(format, view, new Uint8Array(answer), partial, Date.now()) } = reply;
  reply.free?.();
  return [{ status, body }, [body.buffer]];
};`;
const COMMON_MAIN = `
let made;
onmessage = async ({ data, ports: [reply] }) => {
  try {
    const ready = await (made ??= wasm_bindgen({ module_or_path: data.module }).then(make));
    if (reply) reply.postMessage(...serve(ready, data));
    else idle();
  } catch (error) {
    reply?.postMessage({ error: (error.name === "Error" ? "" : "the worker failed: ") + error.message });
  }
};`;

/**
 * A worker's script must be of the page's origin, and a Blob is that wherever this file came from.
 * @param {"worker" | "local"} name
 * @param {string} main
 * @returns {(ended: AbortSignal) => Promise<Ask>}
 */
function starter(name, main) {
  const parts = once(async () => {
    const glue = load(`${name}.js`).then((response) => response.text());
    const [source, module] = await Promise.all([glue, WebAssembly.compileStreaming(load(`${name}_bg.wasm`))]);
    return { url: scriptUrl(source + main + COMMON_MAIN), module };
  });
  return async (ended) => run(`watershed-${name}`, await parts(), ended);
}

export const startLayout = starter("worker", LAYOUT_MAIN);
export const startLocal = starter("local", LOCAL_MAIN);

/**
 * Starts a worker that lives until `ended`. A layout cannot be interrupted, so one that is given up takes its worker
 * with it, and another starts.
 * @param {string} name
 * @param {{ url: string, module: WebAssembly.Module }} parts
 * @param {AbortSignal} ended
 * @returns {Ask}
 */
function run(name, { url, module }, ended) {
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
    const started = new Worker(url, { name });
    started.postMessage({ module });
    started.onerror = () => (stopped = stop("a worker could not run; the page's policy must allow workers from blob:"));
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
      worker.postMessage(request, request.answer instanceof ArrayBuffer ? [port2, request.answer] : [port2]);
    });
}
