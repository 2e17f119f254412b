// Lays a graph out with ELK, and shows one screen of it at full size.
import ELK from "elkjs/lib/elk.bundled.js";
import { mount } from "./flow.js";
import { data, painted } from "./probe.js";

const { children } = await new ELK().layout({
  id: "root",
  layoutOptions: {
    "elk.algorithm": "layered",
    "elk.direction": "RIGHT",
    "elk.layered.nodePlacement.strategy": "SIMPLE",
  },
  children: data.nodes.map(({ id }) => ({ id, width: 220, height: 44 })),
  edges: data.edges.map(([from, to], at) => ({ id: `e${at}`, sources: [from], targets: [to] })),
});
const nodes = children.map(({ id, x, y }) => ({ id, x: x + 110, y: y + 22 }));
await mount(nodes, data.edges, { ...nodes[0], zoom: 1 });
await painted();
window.drawnMs = performance.now();
