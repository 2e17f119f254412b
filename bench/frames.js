// Panning by real mouse events: frames a second and the main thread's work, beside an empty canvas and the peers.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { companion, serve } from "../tests/support/companion.js";
import { Viewer } from "../tests/support/viewer.js";
import { generate, tiled } from "./graphs.js";
import { figure, mean, median, peerPage, printTable, VIEWPORT, within } from "./harness.js";

const PAN_MS = 2_000;
const PANS = 3;
const PEER_CARDS = 50_000;
const PEER_SECONDS = 75;
const PEERS = { "React Flow": "react-flow", Sigma: "sigma", Cytoscape: "cytoscape", "cosmos.gl": "cosmos" };

/** Drags round an ellipse that is large enough to need new geometry, at 125 Hz, without waiting for the page. */
async function drag(page) {
  const session = await page.context().newCDPSession(page);
  const mouse = (type, turn) => {
    const [x, y] = [640 + 500 * Math.sin(turn), 380 - 260 * Math.cos(turn)].map(Math.round);
    return session.send("Input.dispatchMouseEvent", {
      type,
      x,
      y,
      button: "left",
      buttons: Number(type !== "mouseReleased"),
      clickCount: 1,
    });
  };
  await mouse("mousePressed", 0);
  let last;
  for (const started = performance.now(); performance.now() - started < PAN_MS; await sleep(8)) {
    last = mouse("mouseMoved", ((performance.now() - started) / PAN_MS) * 2 * Math.PI).catch(() => {});
  }
  await last;
  await mouse("mouseReleased", 0);
}

/**
 * A frame's work is its callback and the input events before it. A software rasteriser takes the core from under them,
 * so their CPU time is given beside the clock's.
 */
async function traced(browser, page) {
  await browser.startTracing(page, { categories: ["devtools.timeline"] });
  await drag(page);
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const work = traceEvents.filter(({ name }) => name === "EventDispatch" || name === "FireAnimationFrame");
  const frames = [];
  let [cpu, clock] = [0, 0];
  for (const { name, ts, dur = 0, tdur = dur } of work.sort((a, b) => a.ts - b.ts)) {
    [cpu, clock] = [cpu + tdur / 1000, clock + dur / 1000];
    if (name === "EventDispatch") continue;
    frames.push({ cpu, clock, ts });
    [cpu, clock] = [0, 0];
  }
  // The first few only fill the queue to the screen.
  const steady = frames.slice(3);
  const [cpus, clocks] = ["cpu", "clock"].map((kind) => frames.map((frame) => frame[kind]));
  return {
    ms: (steady.at(-1).ts - steady[0].ts) / 1000 / (steady.length - 1),
    work: [median(cpus), mean(cpus), mean(clocks)],
  };
}

/** Zooms in on the most crowded spot, until cards are at full size. */
async function zoomToRead(viewer) {
  const [x, y] = await viewer.page.evaluate(() => {
    const { cards } = document.querySelector("watershed-lineage").inspect();
    const cells = [...Map.groupBy(cards, (card) => `${card.x >> 8} ${card.y >> 3}`).values()];
    const busiest = cells.reduce((most, cell) => (cell.length > most.length ? cell : most));
    const middle = busiest.sort((a, b) => a.x - b.x)[busiest.length >> 1];
    return [middle.x, middle.y];
  });
  await viewer.page.mouse.move(x, y);
  await viewer.page.mouse.wheel(0, Math.log((await viewer.counters()).zoom) / 0.002);
  await sleep(500);
  await viewer.settled();
}

/** All that the largest renderer process holds, worker included, with shared pages divided among their users. */
async function tabMegabytes(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const held = ({ id }) => readFileSync(`/proc/${id}/smaps_rollup`, "utf8").match(/^Pss: +(\d+)/m)[1] * 1.024e-3;
  return process.platform === "linux" ? Math.max(...processInfo.filter((it) => it.type === "renderer").map(held)) : NaN;
}

/** Frames a second at each zoom that it gets to in time. */
async function peer(launch, name, scene) {
  const [browser, server, rates] = [await launch("peers"), await peerPage(name, scene), {}];
  const measure = async () => {
    const page = await browser.newPage({ viewport: VIEWPORT });
    await page.goto(server.url);
    await page.waitForFunction(() => window.probe?.isReady, null, { timeout: 0 });
    for (const zoom of ["reading", "whole"]) {
      await page.evaluate((zoom) => window.probe.start(zoom), zoom);
      await drag(page);
      rates[zoom] = await page.evaluate(() => window.probe.stop());
    }
  };
  await within(
    PEER_SECONDS,
    measure().catch(() => {}),
  );
  await browser.close();
  server.stop();
  return rates;
}

export async function frames({ browser, launch, cases, seed, peers }) {
  const estates = [
    ...cases.filter((it) => it.isReal && !it.graph.focus).map(({ name, graph }) => [name, () => serve(graph)]),
    ...[5_000, PEER_CARDS, 100_000].flatMap((count) => [
      [`Demo, ${figure(count)}`, () => companion("demo", "--assets", String(count), "--seed", String(seed))],
      [`Generated, ${figure(count)}`, () => serve(generate(count, seed))],
    ]),
  ];
  const [empty, floors, runs] = [await peerPage("empty"), [], new Map()];
  const blank = await browser.newPage({ viewport: VIEWPORT });
  await blank.goto(empty.url);
  // The machine's pace drifts, so each pan has one of the empty canvas just before it. The median pair counts.
  const beside = async (page) => {
    const pairs = [];
    while (pairs.length < PANS) {
      floors.push(await traced(browser, blank));
      const run = await traced(browser, page);
      pairs.push({ ...run, ratio: run.ms / floors.at(-1).ms });
    }
    return pairs.sort((a, b) => a.ratio - b.ratio)[PANS >> 1];
  };
  for (const [name, start] of estates) {
    const server = await start();
    const viewer = await Viewer.open(browser, `${server.url}/?select=*&fold=off`);
    await sleep(1_000);
    const megabytes = await tabMegabytes(browser);
    const whole = await beside(viewer.page);
    await zoomToRead(viewer);
    runs.set(name, { reading: await beside(viewer.page), whole, megabytes });
    await viewer.close();
    await server.stop();
  }
  await blank.close();
  empty.stop();

  const floor = floors.sort((a, b) => a.ms - b.ms)[floors.length >> 1];
  const rows = [...runs].flatMap(([name, run]) =>
    ["reading", "whole"].map((zoom) => {
      const { ms, ratio, work } = run[zoom];
      return [name, zoom, 1000 / ms, figure(ratio, "x"), ...work, zoom === "whole" ? run.megabytes : ""];
    }),
  );
  const header = [
    "Panning",
    "Zoom",
    "Frames a second",
    "Of empty",
    "CPU ms, median",
    "CPU ms, mean",
    "Clock ms, mean",
    "Tab MB",
  ];
  printTable(header, [["An empty canvas", "", 1000 / floor.ms, "", ...floor.work, ""], ...rows]);

  if (!peers) return;
  const [scene, own, theirs] = [tiled(generate(PEER_CARDS, seed)), runs.get(`Generated, ${figure(PEER_CARDS)}`), []];
  for (const [name, page] of Object.entries(PEERS)) {
    const rates = await peer(launch, page, scene);
    theirs.push([
      name,
      ...["reading", "whole"].flatMap((zoom) => [rates[zoom], figure(1000 / own[zoom].ms / rates[zoom], "x")]),
    ]);
  }
  printTable([`Frames a second at ${figure(PEER_CARDS)}`, "Reading", "Slower by", "Whole", "Slower by"], theirs);
}
