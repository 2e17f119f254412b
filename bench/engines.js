// The peers' layout engines. Run as a child process, it lays out the graphs that it is sent with one of them.
import { CARD, generate } from "./graphs.js";

const { width, height, columnGap, rowGap } = CARD;
const numbers = (count) => Array.from({ length: count }, (_, at) => at);

const elk = (options) => async () => {
  const engine = new (await import("elkjs/lib/elk.bundled.js")).default();
  const spacing = { "elk.spacing.nodeNode": rowGap, "elk.layered.spacing.nodeNodeBetweenLayers": columnGap };
  return async (count, edges) => {
    const { children } = await engine.layout({
      id: "root",
      layoutOptions: { "elk.algorithm": "layered", "elk.direction": "RIGHT", ...spacing, ...options },
      children: numbers(count).map((at) => ({ id: `n${at}`, width, height })),
      edges: edges.map(([from, to], at) => ({ id: `e${at}`, sources: [`n${from}`], targets: [`n${to}`] })),
    });
    return children.map((child) => [child.x + width / 2, child.y + height / 2]);
  };
};

const dagreLike = (load, options) => async () => {
  const dagre = await load();
  return (count, edges) => {
    const graph = new dagre.graphlib.Graph();
    graph.setGraph({ rankdir: "LR", nodesep: rowGap, ranksep: columnGap, ...options });
    graph.setDefaultEdgeLabel(() => ({}));
    for (const at of numbers(count)) graph.setNode(`n${at}`, { width, height });
    for (const [from, to] of edges) graph.setEdge(`n${from}`, `n${to}`);
    dagre.layout(graph);
    return numbers(count).map((at) => [graph.node(`n${at}`).x, graph.node(`n${at}`).y]);
  };
};

// From left to right, d3-dag 1.2.2 has its two gaps the wrong way round.
const d3dag = (options) =>
  dagreLike(async () => (await import("d3-dag")).dagre, {
    nodesep: columnGap,
    ranksep: rowGap,
    quality: "fast",
    ...options,
  });

async function dot() {
  const viz = await (await import("@viz-js/viz")).instance();
  return (count, edges) => {
    const source = `digraph { rankdir=LR; splines=none; nodesep=${rowGap / 72}; ranksep=${columnGap / 72};
      node [shape=box, fixedsize=true, label="", width=${width / 72}, height=${height / 72}];
      ${numbers(count).join(";")}; ${edges.map((edge) => edge.join("->")).join(";")} }`;
    const { objects } = JSON.parse(viz.renderString(source, { format: "json0" }));
    return objects.sort((a, b) => a.name - b.name).map((node) => node.pos.split(",").map(Number));
  };
}

/** Each loads its library, which is not timed, and gives a function from a count and edges to centres. */
const ENGINES = {
  "d3-dag": d3dag({}),
  "d3-dag, longest path": d3dag({ ranker: "longest-path" }),
  ELK: elk({}),
  "ELK, simple placement": elk({ "elk.layered.nodePlacement.strategy": "SIMPLE" }),
  dagre: dagreLike(() => import("@dagrejs/dagre")),
  dot,
};

/** A layout that takes under 250 ms is the best of three. */
async function time(layOut, { nodes, edges }) {
  const positions = new Map(nodes.map((node, at) => [node.id, at]));
  const numbered = edges.map((edge) => edge.map((id) => positions.get(id)));
  let [ms, centres] = [Infinity];
  for (let turn = 0; turn === 0 || (turn < 3 && ms < 250); turn++) {
    const started = performance.now();
    centres = await layOut(nodes.length, numbered);
    ms = Math.min(ms, performance.now() - started);
  }
  return { ms, centres: new Map(nodes.map((node, at) => [node.id, centres[at]])) };
}

process.once("message", async ({ engine, graph }) => {
  const layOut = await ENGINES[engine]();
  await time(layOut, generate(30));
  process.send(await time(layOut, graph), () => process.exit());
});
