// React Flow at its quickest: only what is in sight is mounted, and nothing is measured.
import { Position, ReactFlow } from "@xyflow/react";
import "@xyflow/react/style.css";
import { createElement } from "react";
import { createRoot } from "react-dom/client";
import { main, until } from "./probe.js";

const size = { width: 220, height: 44 };
const handles = [
  { type: "target", position: Position.Left, x: 0, y: 22, width: 1, height: 1 },
  { type: "source", position: Position.Right, x: 220, y: 22, width: 1, height: 1 },
];

export const viewport = ({ x, y, zoom }) => ({ x: 640 - x * zoom, y: 400 - y * zoom, zoom });

/** `nodes` have an id and a centre. */
export async function mount(nodes, edges, view) {
  const sides = { sourcePosition: Position.Right, targetPosition: Position.Left };
  const { promise, resolve } = Promise.withResolvers();
  const properties = {
    nodes: nodes.map(({ id, x, y }) => ({
      id,
      position: { x: x - 110, y: y - 22 },
      ...size,
      measured: size,
      handles,
      ...sides,
      data: { label: id.slice(-28) },
    })),
    edges: edges.map(([source, target], at) => ({ id: `e${at}`, source, target, type: "straight" })),
    defaultViewport: viewport(view),
    minZoom: 1e-4,
    nodesDraggable: false,
    nodesConnectable: false,
    elementsSelectable: false,
    noPanClassName: "never",
    onlyRenderVisibleElements: true,
    onInit: resolve,
  };
  createRoot(main).render(createElement(ReactFlow, properties));
  await until(() => main.querySelector(".react-flow__node"));
  return promise;
}
