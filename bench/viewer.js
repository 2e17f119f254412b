// Times the viewer in Chromium: layout in the worker, and main-thread work while the mouse pans.
//   cargo xtask bench [GRAPH.json...] [--gpu]
import { cpus } from "node:os";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { launch } from "../tests/support/chromium.js";
import { companion } from "../tests/support/companion.js";
import { Viewer } from "../tests/support/viewer.js";

const OPENINGS = 5;
const PAN_STEPS = 150;

const { values: options, positionals: files } = parseArgs({
  allowPositionals: true,
  options: { gpu: { type: "boolean" } },
});
const cases = [
  ...files.map((file) => [basename(file), ["serve", file]]),
  ...[5_000, 50_000, 100_000].map((assets) => [
    `demo, ${assets.toLocaleString("en")}`,
    ["demo", "--assets", String(assets)],
  ]),
];

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Each opening is a new page, so the worker's code is as cold as a visitor finds it. */
async function open(browser, url) {
  const [layouts, waits] = [[], []];
  for (let opening = 1; ; opening++) {
    const viewer = await Viewer.open(browser, `${url}/?select=*&fold=off`);
    waits.push(await viewer.page.evaluate(() => performance.now()));
    const counters = await viewer.counters();
    layouts.push(counters.layoutMs);
    if (opening === OPENINGS) return { viewer, counters, layoutMs: median(layouts), openMs: median(waits) };
    await viewer.close();
  }
}

/**
 * Drags round an ellipse that is large enough to leave the geometry that is on the GPU. A frame's work is its callback
 * and the input events that led to it. A software rasteriser takes the core from under them, so their CPU time is
 * given beside the clock's.
 */
async function pan({ page }) {
  const spot = (step) => [640 + 500 * Math.cos(step / 12), 400 + 280 * Math.sin(step / 12)];
  await page.mouse.move(...spot(0));
  await page.mouse.down();
  await browser.startTracing(page, { categories: ["devtools.timeline"] });
  for (let step = 1; step <= PAN_STEPS; step++) await page.mouse.move(...spot(step));
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  await page.mouse.up();
  const work = traceEvents.filter(({ name }) => name === "EventDispatch" || name === "FireAnimationFrame");
  const frames = [];
  let [cpu, clock] = [0, 0];
  for (const { name, ts, dur = 0, tdur = dur } of work.sort((a, b) => a.ts - b.ts)) {
    [cpu, clock] = [cpu + tdur / 1000, clock + dur / 1000];
    if (name === "EventDispatch") continue;
    frames.push({ cpu, clock, ts });
    [cpu, clock] = [0, 0];
  }
  const fps = (1e6 * (frames.length - 1)) / (frames.at(-1).ts - frames[0].ts);
  const [cpus, clocks] = ["cpu", "clock"].map((kind) => frames.map((frame) => frame[kind]));
  return [...[median(cpus), mean(cpus), mean(clocks)].map((ms) => ms.toFixed(2)), fps.toFixed(0)];
}

/** Zooms in on the card with the most others near it, until cards are at full size. */
async function zoomToRead(viewer) {
  const [x, y] = await viewer.page.evaluate(() => {
    const cells = Map.groupBy(
      document.querySelector("watershed-lineage").inspect().cards,
      (card) => `${card.x >> 6} ${card.y >> 4}`,
    );
    const busiest = [...cells.values()].reduce((most, cards) => (cards.length > most.length ? cards : most));
    return [busiest[0].x, busiest[0].y];
  });
  await viewer.page.mouse.move(x, y);
  await viewer.page.mouse.wheel(0, Math.log((await viewer.counters()).zoom) / 0.002);
  await viewer.page.waitForTimeout(300);
  await viewer.settled();
}

/** A page that only clears a WebGPU canvas on each move of the mouse: what the browser costs by itself. */
async function openFloor(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.route(url, (route) => route.fulfill({ contentType: "text/html", body: "<canvas width=1260 height=780>" }));
  await page.goto(url);
  await page.evaluate(async () => {
    const canvas = document.querySelector("canvas");
    const [context, device] = [
      canvas.getContext("webgpu"),
      await (await navigator.gpu.requestAdapter()).requestDevice(),
    ];
    context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
    const clear = () => {
      const [encoder, view] = [device.createCommandEncoder(), context.getCurrentTexture().createView()];
      encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] }).end();
      device.queue.submit([encoder.finish()]);
    };
    canvas.onpointermove = () => requestAnimationFrame(clear);
  });
  return { page };
}

function printTable(header, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log(["", line(header), line(header.map((_, at) => (at ? "--:" : "---"))), ...rows.map(line)].join("\n"));
}

const browser = await launch(options.gpu ? "hardware" : "webgpu");
const drawnBy = options.gpu ? "GPU" : "SwiftShader";
console.log(`${cpus().length} x ${cpus()[0].model}, Chromium ${browser.version()}, ${drawnBy}, 1280 x 800`);
const [openings, pans] = [[], []];
for (const [name, command] of cases) {
  const server = await companion(...command);
  if (pans.length === 0) {
    const floor = await openFloor(browser, `${server.url}/floor`);
    pans.push(["an empty canvas", "", ...(await pan(floor))]);
    await floor.page.close();
  }
  const { viewer, counters, layoutMs, openMs } = await open(browser, server.url);
  openings.push([
    name,
    counters.cards.toLocaleString("en"),
    layoutMs.toFixed(0),
    openMs.toFixed(0),
    counters.drawCalls,
  ]);
  pans.push([name, "whole", ...(await pan(viewer))]);
  await viewer.call("fit");
  await zoomToRead(viewer);
  pans.push([name, "reading", ...(await pan(viewer))]);
  await viewer.close();
  await server.stop();
}
await browser.close();
printTable(["Graph", "Cards", "Layout ms", "Open ms", "Draw calls"], openings);
printTable(["Panning", "Zoom", "CPU ms, median", "CPU ms, mean", "Clock ms, mean", "Frames a second"], pans);
