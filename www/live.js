// Follows the companion's news. The worker takes only statuses from it, so no card moves.

/** @import { Viewer } from "./loader.js" */
/** @import { Source } from "./source.js" */
/** @import { Ask } from "./workers.js" */

const PERIOD_MS = 1_000;
/** A very large view is asked for less often, so that following it never takes over a quarter of the time. */
const REST = 3;

/**
 * @param {() => Source | undefined} current
 * @param {Viewer} viewer
 * @param {Ask} worker
 * @param {AbortSignal} ended
 * @returns {Promise<void>}
 */
export async function followNews(current, viewer, worker, ended) {
  /** @type {string | undefined} */
  let heard;

  /** @type {(source: Source) => Promise<void>} */
  async function listen(source) {
    /** @type {(route: string, query: string) => Promise<Response>} */
    const get = async (route, query) => {
      const response = await source.request(route, query, {
        signal: AbortSignal.any([ended, AbortSignal.timeout(30e3)]),
      });
      return response.ok ? response : Promise.reject();
    };
    const [revision, held] = [String((await (await get("pulse", "")).json()).revision), source.held];
    const isBehind = held && held.revision !== revision && !new URLSearchParams(held.query).has("frozen");
    const isNews = revision !== (heard ?? held?.revision);
    heard = revision;
    if (isNews) viewer.pulse(false);
    if (!isBehind) return;
    const newer = await (await get("graph", held.query)).arrayBuffer();
    const { absent } = held === source.held ? await worker({ newer }) : { absent: undefined };
    if (absent === undefined) return;
    const others = new URLSearchParams(
      [...new URLSearchParams(held.query)].filter(([name]) => /^(at|context|format)$/.test(name)),
    );
    const rest =
      absent &&
      (await get("graph", `${others}&select=${encodeURIComponent(absent)}`).then(
        (it) => it.arrayBuffer(),
        () => "",
      ));
    if (ended.aborted) return;
    await viewer.settled();
    if (held !== source.held) return;
    held.revision = revision;
    if ((await worker({ rest })).hasChanged) viewer.pulse(true);
  }

  // A waiting timer would keep a removed element alive.
  let timer = 0;
  ended.addEventListener("abort", () => clearTimeout(timer));
  for (let spentMs = 0; !ended.aborted;) {
    await new Promise((resolve) => (timer = setTimeout(resolve, Math.max(PERIOD_MS - spentMs, spentMs * REST))));
    const [source, startedMs] = [current(), performance.now()];
    const hasFailed = source?.url && !document.hidden && (await listen(source).catch(() => true));
    spentMs = hasFailed ? PERIOD_MS : Math.min(performance.now() - startedMs, 5_000);
  }
}
