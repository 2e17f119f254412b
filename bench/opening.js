// From navigation to the first frame, beside React Flow with ELK: the wait, the bytes, and the longest task.
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../tests/support/companion.js";
import { withHiddenNeighbours } from "./graphs.js";
import { figure, gzipped, median, peerPage, printTable, VIEWPORT } from "./harness.js";

const OPENINGS = 3;

/** Notes when the first frame was handed to the GPU, and when that had drawn it. */
function watchFirstFrame() {
  const [{ submit }, { getCurrentTexture }] = [GPUQueue.prototype, GPUCanvasContext.prototype];
  let isForCanvas = false;
  GPUCanvasContext.prototype.getCurrentTexture = function () {
    isForCanvas = true;
    return getCurrentTexture.call(this);
  };
  GPUQueue.prototype.submit = function (commands) {
    if (!isForCanvas) return submit.call(this, commands);
    GPUQueue.prototype.submit = submit;
    window.submittedMs = performance.now();
    this.submit(commands);
    this.onSubmittedWorkDone().then(() => (window.drawnMs = performance.now()));
  };
}

/** Each opening has a new browser, with nothing cached or compiled, that has come to rest. */
async function navigate(browser, url, before) {
  const page = await browser.newPage({ viewport: VIEWPORT });
  await sleep(1_500);
  await before?.(page);
  await page.goto(url, { waitUntil: "commit" });
  const drawn = await page.waitForFunction(() => window.drawnMs, null, { timeout: 0, polling: 250 });
  return { page, ms: await drawn.jsonValue() };
}

/**
 * The longest task of the page's main thread, from the start until an expansion has settled: by CPU, and by the clock.
 * The browser has shown an empty canvas before, since starting WebGPU holds up any page that is the first to ask.
 */
async function longestTask(browser, url, { id, direction }) {
  const [empty, blank] = [await peerPage("empty"), await browser.newPage()];
  await blank.goto(empty.url);
  empty.stop();
  const { page } = await navigate(browser, url, async (page) => {
    await page.addInitScript(watchFirstFrame);
    await browser.startTracing(page, { categories: ["toplevel", "devtools.timeline"] });
  });
  await page.evaluate(
    ([id, direction]) => document.querySelector("watershed-lineage").expand(id, direction),
    [id, direction],
  );
  // Ending the trace is a long task itself.
  await page.evaluate(() => console.timeStamp("settled"));
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const { pid, tid, ts } = traceEvents.find(({ name }) => name === "TimeStamp");
  const tasks = traceEvents.filter(
    (it) => it.pid === pid && it.tid === tid && it.ts < ts && it.name.endsWith("RunTask"),
  );
  return ["tdur", "dur"].map((kind) => tasks.reduce((most, task) => Math.max(most, task[kind] ?? 0), 0) / 1000);
}

/** Of all that was asked for before the first frame, each file compressed by itself. */
async function weigh(page) {
  const urls = await page.evaluate(() => {
    const early = performance.getEntriesByType("resource").filter((entry) => entry.startTime < window.submittedMs);
    return [location.href, ...early.filter((entry) => entry.transferSize > 0).map((entry) => entry.name)];
  });
  const bytes = { code: 0, data: 0 };
  for (const url of urls)
    bytes[url.includes("/api/") ? "data" : "code"] += gzipped(await (await fetch(url)).arrayBuffer());
  return bytes;
}

export async function opening({ launch, cases, seed, peers }) {
  const inNewBrowser = async (kind, work) => {
    const browser = await launch(kind);
    return work(browser).finally(() => browser.close());
  };
  const rows = [];
  for (const { name, graph } of cases.filter(({ graph }) => !graph.focus && graph.nodes.length >= 4_000)) {
    const { leaves, ...grown } = withHiddenNeighbours(graph, 1, seed);
    const server = await serve(grown);
    const [url, runs] = [`${server.url}/?select=tag:shown&fold=off`, []];
    const ours = async (browser) => {
      const { page, ms } = await navigate(browser, url, (page) => page.addInitScript(watchFirstFrame));
      const layoutMs = await page.evaluate(() => document.querySelector("watershed-lineage").inspect().layoutMs);
      return { ms, layoutMs, ...(await weigh(page)) };
    };
    while (runs.length < OPENINGS) runs.push(await inNewBrowser("ours", ours));
    const traces = [];
    while (traces.length < OPENINGS)
      traces.push(await inNewBrowser("ours", (browser) => longestTask(browser, url, leaves[0])));
    const tasks = [0, 1].map((kind) => median(traces.map((trace) => trace[kind])));
    await server.stop();

    const peer = await peerPage("react-flow-elk", graph);
    const theirs = peers ? (await inNewBrowser("peers", (browser) => navigate(browser, peer.url))).ms : NaN;
    peer.stop();
    const [ms, { code, data }] = [median(runs.map((run) => run.ms)), runs[0]];
    rows.push([
      name,
      ms,
      median(runs.map((run) => run.layoutMs)),
      theirs,
      figure(theirs / ms, "x"),
      ...[code, data, peer.bytes].map((bytes) => bytes / 1000),
      ...tasks,
    ]);
  }
  const sizes = ["Code kB", "Answer kB", "Their code kB"];
  printTable(
    [
      "Opening",
      "Watershed ms",
      "Its layout",
      "React Flow with ELK",
      "Slower by",
      ...sizes,
      "Longest task, CPU ms",
      "By the clock",
    ],
    rows,
  );
}
