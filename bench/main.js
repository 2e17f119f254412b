// Watershed's viewer beside its peers, in one run.
//   cargo xtask bench [GRAPH.json...] [--only layout,growth,expansion,frames,opening] [--seed N] [--no-peers] [--gpu]
import { cpus } from "node:os";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { launch } from "../tests/support/chromium.js";
import { expansion } from "./expansion.js";
import { frames } from "./frames.js";
import { generate, neighbourhood, read } from "./graphs.js";
import { figure } from "./harness.js";
import { growth, layout } from "./layout.js";
import { opening } from "./opening.js";

const PARTS = { layout, growth, expansion, frames, opening };

const { values: options, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string", default: Object.keys(PARTS).join() },
    seed: { type: "string", default: "1" },
    "no-peers": { type: "boolean" },
    gpu: { type: "boolean" },
  },
});
const seed = Number(options.seed);
const real = files.flatMap((file) => {
  const [name, whole] = [basename(file, ".json"), read(file)];
  return [
    { name, graph: whole, whole, isReal: true },
    { name: `${name}, five hops`, graph: neighbourhood(whole), whole, isReal: true },
  ];
});
const generated = [500, 5_000].map((count) => generate(count, seed));
const cases = [
  ...real,
  ...generated.map((graph) => ({ name: `Generated, ${figure(graph.nodes.length)}`, graph, whole: graph })),
];

// In software the peers are quickest with Chromium's ordinary compositor, which WebGPU cannot use.
const launchFor = (whom) => launch(options.gpu ? "hardware" : whom === "peers" ? "softwareCompositing" : "webgpu");

for (const [at, part] of options.only.split(",").entries()) {
  const browser = await launchFor("ours");
  const drawnBy = options.gpu ? "GPU" : "SwiftShader";
  if (at === 0)
    console.log(`${cpus().length} x ${cpus()[0].model}, Chromium ${browser.version()}, ${drawnBy}, seed ${seed}`);
  await PARTS[part]({ browser, launch: launchFor, cases, seed, peers: !options["no-peers"] });
  await browser.close();
}
