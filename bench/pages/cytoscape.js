import cytoscape from "cytoscape";
import { data, main, offer } from "./probe.js";

const viewport = ({ x, y, zoom }) => ({ zoom, pan: { x: 640 - x * zoom, y: 400 - y * zoom } });
const label = { label: "data(id)", "font-size": 12, "text-valign": "center", "min-zoomed-font-size": 4 };
const graph = cytoscape({
  container: main,
  layout: { name: "preset", fit: false },
  ...viewport(data.views.reading),
  autoungrabify: true,
  autounselectify: true,
  boxSelectionEnabled: false,
  elements: {
    nodes: data.nodes.map(({ id, x, y }) => ({ data: { id }, position: { x, y }, pannable: true })),
    edges: data.edges.map(([source, target], at) => ({ data: { id: `e${at}`, source, target } })),
  },
  style: [
    {
      selector: "node",
      style: { shape: "rectangle", width: 220, height: 44, "background-color": "#c5d6f2", ...label },
    },
    // Its documentation names this as the quickest kind of edge.
    { selector: "edge", style: { width: 1, "line-color": "#b1b1b7", "curve-style": "haystack" } },
  ],
});
graph.one("render", () => offer({ show: (view) => graph.viewport(viewport(view)), panX: () => graph.pan().x }));
