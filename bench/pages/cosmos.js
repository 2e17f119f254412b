// It draws no labels, and is given none.
import { Graph } from "@cosmos.gl/graph";
import { data, main, offer } from "./probe.js";

const scale = 4000 / Math.max(data.width, data.height);
const point = ({ x, y }) => [x * scale, (data.height - y) * scale];
const graph = new Graph(main, {
  enableSimulation: false,
  transitionDuration: 0,
  fitViewOnInit: false,
  rescalePositions: false,
  pixelRatio: 1,
  spaceSize: 4096,
  pointDefaultSize: 44 * scale,
  scalePointsOnZoom: true,
  linkDefaultWidth: 1,
  linkVisibilityMinTransparency: 1,
});
await graph.ready;
const positions = new Map(data.nodes.map((node, at) => [node.id, at]));
graph.setPointPositions(Float32Array.from(data.nodes.flatMap(point)), true);
graph.setLinks(Float32Array.from(data.edges.flat(), (id) => positions.get(id)));
graph.render();
const show = (view) => graph.setZoomTransformByPointPositions(Float32Array.from(point(view)), 0, view.zoom / scale);
show(data.views.reading);
offer({ show, panX: () => graph.spaceToScreenPosition([0, 0])[0] });
