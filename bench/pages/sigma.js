import Graph from "graphology";
import Sigma from "sigma";
import { data, main, offer } from "./probe.js";

const graph = new Graph();
for (const { id, x, y } of data.nodes) graph.addNode(id, { x, y: -y, size: 22, label: id, color: "#6b93d6" });
for (const [from, to] of data.edges) graph.addEdge(from, to, { size: 1, color: "#b1b1b7" });
const settings = { itemSizesReference: "positions", zoomToSizeRatioFunction: (ratio) => ratio, minEdgeThickness: 1 };
const sigma = new Sigma(graph, main, { settings: { ...settings, inertiaRatio: 0, inertiaDuration: 1 } });
const camera = sigma.getCamera();
const screenX = (x) => sigma.graphToViewport({ x, y: 0 }, { cameraState: camera.getState() }).x;
const show = ({ x, y, zoom }) => {
  const ratio = (camera.ratio * (screenX(1000) - screenX(0))) / 1000 / zoom;
  camera.setState({ ...sigma.graphToFramedGraph({ x, y: -y }), ratio });
};
show(data.views.reading);
offer({ show, panX: () => screenX(0) });
