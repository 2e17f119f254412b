// A fresh layout's time and crossings, beside the peers'; and how its time grows.
import assert from "node:assert/strict";
import { companion, serve } from "../tests/support/companion.js";
import { generate } from "./graphs.js";
import { centres, figure, mean, median, peerLayout, printTable, restingViewer } from "./harness.js";
import { score } from "./score.js";

const PAGES = 3;
const PEER_SECONDS = 90;
const PEERS = {
  "d3-dag": ["d3-dag", "d3-dag, longest path"],
  ELK: ["ELK", "ELK, simple placement"],
  dagre: ["dagre"],
  dot: ["dot"],
};

/** The first layout of a new page, as the median of a few pages. */
async function ours(browser, server, focus, wantsCentres) {
  const runs = [];
  while (runs.length < PAGES) {
    const viewer = await restingViewer(browser, server.url);
    await viewer.call("restore", { ...(focus ? { focus } : { select: "*" }), fold: false });
    runs.push({ ...(await viewer.counters()), centres: wantsCentres && runs.length === 0 && (await centres(viewer)) });
    await viewer.close();
  }
  await server.stop();
  const [ms, workerMs] = ["layoutMs", "workerMs"].map((time) => median(runs.map((run) => run[time])));
  return { ms, workerMs, cards: runs[0].cards, centres: runs[0].centres };
}

/** Each peer's least time and fewest crossings, of any of its settings. */
async function theirs(graph, peers) {
  const best = {};
  for (const [peer, engines] of Object.entries(PEERS)) {
    const runs = [];
    for (const engine of peers ? engines : []) runs.push((await peerLayout(engine, graph, PEER_SECONDS)) ?? []);
    const least = (measure) => Math.min(...runs.flat().map(measure));
    best[peer] = { ms: least((run) => run.ms), crossings: least((run) => score(run.centres, graph.edges).crossings) };
  }
  return best;
}

export async function layout({ browser, cases, peers }) {
  const [times, counts, ratios] = [[], [], []];
  for (const { name, graph, whole } of cases) {
    const own = await ours(browser, await serve(whole), graph.focus, true);
    assert.equal(own.cards, graph.nodes.length);
    const [{ crossings }, peer] = [score(own.centres, graph.edges), await theirs(graph, peers)];
    const faster = ["d3-dag", "ELK"].flatMap((name) => [peer[name].ms, figure(peer[name].ms / own.ms, "x")]);
    times.push([name, own.cards, own.ms, own.workerMs, ...faster, peer.dagre.ms, peer.dot.ms]);
    const ratio = crossings / Math.min(peer.ELK.crossings, peer.dagre.crossings);
    // A graph that is nearly a tree would swamp the mean.
    if (crossings > 100 && ratio > 0) ratios.push(ratio);
    counts.push([name, crossings, ...["ELK", "dagre", "dot", "d3-dag"].map((name) => peer[name].crossings), ratio]);
  }
  printTable(
    ["Layout ms", "Cards", "Watershed", "All in worker", "d3-dag", "Slower by", "ELK", "Slower by", "dagre", "dot"],
    times,
  );
  counts.push(["Geometric mean", "", "", "", "", "", Math.exp(mean(ratios.map(Math.log)))]);
  printTable(["Crossings", "Watershed", "ELK", "dagre", "dot", "d3-dag", "Of the better of ELK and dagre"], counts);
}

export async function growth({ browser, seed }) {
  const estates = {
    Generated: (count) => serve(generate(count, seed)),
    Demo: (count) => companion("demo", "--assets", String(count), "--seed", String(seed)),
  };
  const rows = [];
  for (const [name, start] of Object.entries(estates)) {
    const runs = [];
    for (const count of [1_000, 10_000, 100_000]) runs.push(await ours(browser, await start(count)));
    const steps = [1, 2].flatMap((at) => [runs[at].ms, figure(runs[at].ms / runs[at - 1].ms, "x")]);
    rows.push([name, runs[0].ms, ...steps, runs[2].workerMs]);
  }
  printTable(["Layout ms", "1,000", "10,000", "Growth", "100,000", "Growth", "All in worker"], rows);
}
