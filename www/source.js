// Where an element's lineage comes from: a companion, or data that the host handed in.
import { DEFAULT_HOPS } from "./link.js";
import { startLocal } from "./workers.js";

/** @import { Ask } from "./workers.js" */
/** @import { Token } from "./watershed" */

/** @type {(error: string) => Response} */
const refusal = (error) => Response.json({ error }, { status: 400 });

/**
 * The query that the viewer will ask first, so that the data can travel beside the code. A wrong guess costs only a
 * request. Mirrors `ViewState::query`.
 * @param {Record<string, any>} view
 * @returns {string | undefined}
 */
function firstQuery({ at, context, frozen, focus, select, mode, up, down, hide, only, actions }) {
  if (!focus && !select) return undefined;
  const reach = mode ? { mode } : { up: up ?? DEFAULT_HOPS, down: down ?? DEFAULT_HOPS };
  /** @type {Record<string, any>} */
  const subject = focus ? { focus, ...reach } : { select };
  const moment = Object.entries({ at, context, frozen }).filter(([, value]) => value);
  const query = new URLSearchParams({ ...Object.fromEntries(moment), ...subject });
  for (const [name, terms] of Object.entries({ hide, only }))
    for (const it of [terms ?? []].flat()) query.append(name, it);
  for (const { verb, direction, id, from } of Array.isArray(actions) ? actions : []) {
    const [side, hops] = [`${direction}:${id}`, direction === "upstream" ? "up" : "down"];
    if (verb === "expand" && !query.has("expand", side)) query.append("expand", side);
    if (verb === "depth" && focus && from > Number(query.get(hops))) query.set(hops, from);
  }
  return `${query}&format=packed`;
}

export class Source {
  /** The last query that a graph was asked with. */
  lastQuery = "";
  /** The answer that the worker holds: its query, and the companion's revision that its statuses are of.
   * @type {{ query: string, revision: string | null } | undefined} */
  held;
  /** @type {string | null} */
  #lastRevision = null;
  /** @type {{ url: string, credentials: RequestCredentials, token?: Token | null, data?: unknown }} */
  #settings;
  #life = new AbortController();
  /** @type {Promise<string | null | undefined> | undefined} */
  #token;
  /** @type {Promise<Ask> | undefined} */
  #local;
  /** @type {{ query: string, response: Promise<Response>, request: AbortController } | undefined} */
  #early;
  /** When Back or Forward was last used. */
  #movedMs = -Infinity;

  /** @param {{ url: string, credentials: RequestCredentials, token?: Token | null, data?: unknown }} settings */
  constructor(settings) {
    this.#settings = settings;
    addEventListener("popstate", () => (this.#movedMs = performance.now()), { signal: this.#life.signal });
  }

  /** The companion's, without a final slash. Empty if there is none. @returns {string} */
  get url() {
    return this.#settings.data ? "" : this.#settings.url;
  }

  /** @returns {void} */
  end() {
    this.#life.abort();
    this.#early?.request.abort();
  }

  /** @type {(view: Record<string, any>) => void} */
  prefetch(view) {
    const query = firstQuery(view);
    if (!query || query === this.#early?.query) return;
    this.#early?.request.abort();
    const request = new AbortController();
    this.#early = { query, request, response: this.request("graph", query, { signal: request.signal }) };
    this.#early.response.catch(() => {});
  }

  /** @type {(query: string, signal: AbortSignal) => Promise<Response>} */
  async graph(query, signal) {
    const response = await this.#graph(query, signal);
    this.#lastRevision = response.headers.get("watershed-revision");
    if (!response.ok && response.status < 500) this.held = undefined;
    return response;
  }

  /** The worker is being given the last answer. @returns {void} */
  hold() {
    this.held = { query: this.lastQuery, revision: this.#lastRevision };
  }

  /** @type {(query: string, signal: AbortSignal) => Promise<Response>} */
  #graph(query, signal) {
    const early = this.#early;
    [this.#early, this.lastQuery] = [undefined, query];
    if (early?.query === query) {
      signal.addEventListener("abort", () => early.request.abort());
      return early.response;
    }
    early?.request.abort();
    return this.request("graph", query, { signal });
  }

  /**
   * Rejects only if it is aborted, or if a companion of the page's own origin cannot be reached.
   * @type {(route: string, query: string, init?: RequestInit) => Promise<Response>}
   */
  async request(route, query, init = {}) {
    if (this.#settings.data) return this.#answer(route, query).catch((error) => refusal(error.message));
    const used = (this.#token ??= this.#newToken(false));
    const response = await this.#send(route, query, init, used);
    if (response.status !== 401 || typeof this.#settings.token !== "function") return response;
    if (this.#token === used) this.#token = this.#newToken(true);
    return this.#send(route, query, init, this.#token);
  }

  /** @type {(refresh: boolean) => Promise<string | null | undefined>} */
  async #newToken(refresh) {
    const { token } = this.#settings;
    return typeof token === "function" ? token({ refresh }) : token;
  }

  /** @type {(route: string, query: string, init: RequestInit, token: Promise<unknown> | undefined) => Promise<Response>} */
  async #send(route, query, init, token) {
    const [{ url, credentials }, headers] = [this.#settings, new Headers()];
    try {
      if (await token) headers.set("authorization", `Bearer ${await token}`);
    } catch (error) {
      this.#token = undefined;
      return refusal(`the page gave no usable token: ${/** @type {Error} */ (error)?.message ?? error}`);
    }
    if (init.body) headers.set("content-type", "application/json");
    const send = () => fetch(`${url}/api/v1/${route}?${query}`, { ...init, headers, credentials });
    // Chromium cancels a page's requests when one move through its history overtakes another.
    const sent = send().catch((error) =>
      performance.now() - this.#movedMs < 1_000 && !init.method ? send() : Promise.reject(error),
    );
    return sent.catch((error) => {
      if (init.signal?.aborted || `${url}/`.startsWith(`${origin}/`)) throw error;
      return refusal(`the companion at ${url} cannot be reached, or was not started with --allow-origin ${origin}`);
    });
  }

  /** @type {(route: string, query: string) => Promise<Response>} */
  async #answer(route, query) {
    const ask = await (this.#local ??= this.#load());
    const { status, body } = await ask({ route, query });
    return new Response(body, { status });
  }

  /** @returns {Promise<Ask>} */
  async #load() {
    const given = await this.#settings.data;
    const isFile =
      typeof given === "string" || given instanceof Blob || given instanceof ArrayBuffer || ArrayBuffer.isView(given);
    const file = new Blob([isFile ? /** @type {BlobPart} */ (given) : JSON.stringify(given)]);
    const [ask, bytes] = await Promise.all([startLocal(this.#life.signal), file.arrayBuffer()]);
    for (const warning of (await ask({ bytes })).warnings) console.warn(`Watershed: ${warning}`);
    return ask;
  }
}
