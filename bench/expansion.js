// Twenty expansions of a leaf by 30: what each costs and moves, and how far the picture drifts from a fresh one.
import { serve } from "../tests/support/companion.js";
import { withHiddenNeighbours } from "./graphs.js";
import { centres, figure, mean, median, peerLayout, printTable, restingViewer } from "./harness.js";
import { moved, score } from "./score.js";

const EXPANSIONS = 20;

/** The quickest peer, which can only lay everything out again. */
async function peer(graph, seed) {
  const [grown, engine] = [withHiddenNeighbours(graph, 1, seed), "d3-dag, longest path"];
  const [before, after] = [await peerLayout(engine, graph, 60), await peerLayout(engine, grown, 60)];
  return [after.ms, figure(100 * moved(before.centres, after.centres, grown.leaves[0].id), "%")];
}

export async function expansion({ browser, cases, seed, peers }) {
  const rows = [];
  for (const { name, graph } of cases) {
    const { leaves, ...grown } = withHiddenNeighbours(graph, EXPANSIONS, seed);
    const server = await serve(grown);
    const viewer = await restingViewer(browser, `${server.url}/?select=tag:shown&fold=off`);
    const onScreen = (id) =>
      viewer.page.evaluate(
        (id) =>
          document
            .querySelector("watershed-lineage")
            .inspect()
            .cards.find((it) => it.id === id),
        id,
      );
    const steps = [];
    let before = await centres(viewer);
    for (const { id, direction } of leaves) {
      const was = await onScreen(id);
      await viewer.call("expand", id, direction);
      const [after, is, { layoutMs }] = [await centres(viewer), await onScreen(id), await viewer.counters()];
      steps.push({ layoutMs, moved: moved(before, after, id), drift: Math.hypot(is.x - was.x, is.y - was.y) });
      before = after;
    }
    await viewer.call("tidy");
    const [stepped, fresh] = [before, await centres(viewer)].map((it) => score(it, grown.edges));
    await viewer.close();
    await server.stop();
    const [times, shares, drifts] = ["layoutMs", "moved", "drift"].map((measure) => steps.map((step) => step[measure]));
    const ofFresh = ["crossings", "length"].map((measure) => figure(stepped[measure] / fresh[measure], "x"));
    const own = [median(times), Math.max(...times), Math.max(...drifts), figure(100 * mean(shares), "%"), ...ofFresh];
    rows.push([name, graph.nodes.length, ...own, ...(peers ? await peer(graph, seed) : ["–", "–"])]);
  }
  const own = ["Median ms", "Most ms", "Clicked card, px", "Cards moved", "Crossings", "Edge length"];
  printTable(["Expanding", "Cards", ...own, "d3-dag ms", "d3-dag moved"], rows);
}
