// What the benchmarks share: running Watershed and its peers, and printing what they did.
import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { Viewer } from "../tests/support/viewer.js";
import { CARD } from "./graphs.js";

export const VIEWPORT = { width: 1280, height: 800 };

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const gzipped = (bytes) => gzipSync(bytes, { level: 9 }).length;

export function figure(value, unit = "") {
  if (!Number.isFinite(value)) return "–";
  const digits = Number.isInteger(value) || value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }) + unit;
}

export function printTable(header, rows) {
  const line = (cells) => `| ${cells.map((cell) => (typeof cell === "string" ? cell : figure(cell))).join(" | ")} |`;
  console.log(["", line(header), line(header.map((_, at) => (at ? "--:" : "---"))), ...rows.map(line)].join("\n"));
}

/** Nothing, if it takes longer than so many seconds. */
export const within = (seconds, work) => Promise.race([work, sleep(seconds * 1000, undefined, { ref: false })]);

/** One peer's layout, in a process of its own. Nothing, if it fails or is too slow. */
export async function peerLayout(engine, graph, seconds) {
  const child = fork(fileURLToPath(new URL("engines.js", import.meta.url)), { serialization: "advanced" });
  child.send({ engine, graph });
  const result = await within(seconds, Promise.race([once(child, "message"), once(child, "exit").then(() => [])]));
  child.kill("SIGKILL");
  return result?.[0];
}

/** Serves one of `pages/`, bundled and minified, with `data` at /data.json. */
export async function peerPage(name, data) {
  const entry = fileURLToPath(new URL(`pages/${name}.js`, import.meta.url));
  const options = { bundle: true, minify: true, write: false, outdir: "unwritten", format: "esm" };
  const { outputFiles } = await build({
    entryPoints: [entry],
    ...options,
    define: { "process.env.NODE_ENV": '"production"' },
  });
  const [script, styles] = [".js", ".css"].map(
    (end) => outputFiles.find((file) => file.path.endsWith(end))?.text ?? "",
  );
  const html = `<!doctype html><meta charset="utf-8"><style>${styles} body { margin: 0; overflow: hidden; font-family: sans-serif }</style>
    <main style="position: relative; width: 100vw; height: 100vh"></main><script type="module" src="page.js"></script>`;
  const files = {
    "/": ["text/html", html],
    "/page.js": ["text/javascript", script],
    "/data.json": ["application/json", JSON.stringify(data)],
  };
  const server = createServer((request, response) => {
    const [type, body] = files[request.url] ?? ["text/plain"];
    response.writeHead(200, { "content-type": type }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/`, bytes: gzipped(script) + gzipped(styles), stop };
}

/** A page whose worker has started, on a machine that has come to rest, as a peer's process has when it is timed. */
export async function restingViewer(browser, url) {
  const viewer = await Viewer.open(browser, url, { reducedMotion: "reduce" });
  await sleep(2_000);
  return viewer;
}

/** By id, at full size. */
export async function centres(viewer) {
  await viewer.settled();
  const list = await viewer.page.evaluate((width) => {
    const { cards, zoom } = document.querySelector("watershed-lineage").inspect();
    const across = cards.reduce((most, card) => Math.max(most, card.width), 0) / width;
    const centre = (card) => [(card.x + card.width / 2) / across, (card.y + card.height / 2) / zoom];
    const [x, y] = centre(cards[0]);
    return JSON.stringify(cards.map((card) => [card.id, [centre(card)[0] - x, centre(card)[1] - y]]));
  }, CARD.width);
  return new Map(JSON.parse(list));
}
