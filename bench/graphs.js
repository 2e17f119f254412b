// The graphs that every engine gets: read, generated, or cut from another.
import { readFileSync } from "node:fs";

/** One geometry for every engine. */
export const CARD = { width: 220, height: 44, columnGap: 100, rowGap: 16 };

/** Mulberry32. */
export function random(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy(items, keyOf) {
  const groups = new Map(items.map((item) => [keyOf(item), []]));
  for (const item of items) groups.get(keyOf(item)).push(item);
  return groups;
}

/** Without self-loops, repeated edges and edges with an unknown end. */
function clean({ nodes, edges }) {
  const [ids, seen] = [new Set(nodes.map((node) => node.id)), new Set()];
  const isNew = (edge) => !seen.has(edge.join("\0")) && seen.add(edge.join("\0"));
  return {
    nodes,
    edges: edges.filter((edge) => edge[0] !== edge[1] && edge.every((id) => ids.has(id)) && isNew(edge)),
  };
}

export const read = (file) => clean(JSON.parse(readFileSync(file, "utf8")));

/** Draws ids in proportion to their weights. */
class Pool {
  ids = [];
  sums = [];

  add(id, weight) {
    this.ids.push(id);
    this.sums.push((this.sums.at(-1) ?? 0) + weight);
  }

  draw(share) {
    let [low, high] = [0, this.sums.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.sums[middle] < share * this.sums.at(-1)) low = middle + 1;
      else high = middle;
    }
    return this.ids[low];
  }
}

/** Ten layers, about 150 assets to a domain and Pareto popularity. 92% of edges stay in their domain; 15% skip layers. */
export function generate(count, seed = 1) {
  const [next, domains] = [random(seed), Math.max(3, Math.round(count / 150))];
  const below = (limit) => Math.floor(next() * limit);
  const percents = [14, 16, 15, 13, 11, 9, 8, 6, 5, 3];
  const stages = ["raw", "stg", "stg", "int", "int", "dim", "fct", "agg", "rpt", "dash"];
  const words = ["orders", "users", "events", "ledger", "stock", "visits", "refunds", "invoices"];
  const everywhere = percents.map(() => new Pool());
  const nearby = percents.map(() => Array.from({ length: domains }, () => new Pool()));
  const [nodes, edges] = [[], []];
  let filled = 0;
  percents.forEach((percent, layer) => {
    for (filled += percent; nodes.length < Math.round((count * filled) / 100);) {
      const domain = below(domains);
      const id = `d${domain}.${stages[layer]}_${words[below(8)]}_${nodes.length}`;
      nodes.push({ id, kind: layer === 0 ? "source" : layer === 9 ? "dashboard" : "table", group: `d${domain}` });
      for (let parents = 0; layer > 0 && (parents === 0 || (parents < 12 && next() < 0.47)); parents++) {
        const from = parents > 0 && layer > 1 && next() < 0.35 ? below(layer - 1) : layer - 1;
        const isLocal = next() < 0.92 && nearby[from][domain].ids.length > 0;
        edges.push([(isLocal ? nearby[from][domain] : everywhere[from]).draw(next()), id]);
      }
      const weight = Math.min(500, (1 - next()) ** (-1 / 1.2));
      for (const pool of [everywhere[layer], nearby[layer][domain]]) pool.add(id, weight);
    }
  });
  for (let at = count - 1; at > 0; at--) {
    const other = below(at + 1);
    [nodes[at], nodes[other]] = [nodes[other], nodes[at]];
  }
  return clean({ nodes, edges });
}

function neighbours({ nodes, edges }) {
  const [upstream, downstream] = [0, 1].map(() => new Map(nodes.map((node) => [node.id, []])));
  for (const [from, to] of edges) {
    downstream.get(from).push(to);
    upstream.get(to).push(from);
  }
  return { upstream, downstream };
}

/** Five hops each way from the best-connected asset, which is its `focus`. */
export function neighbourhood(graph) {
  const sides = Object.values(neighbours(graph));
  const degree = ({ id }) => sides[0].get(id).length + sides[1].get(id).length;
  const focus = graph.nodes.reduce((best, node) => (degree(node) > degree(best) ? node : best)).id;
  const kept = new Set();
  for (const side of sides) {
    const seen = new Set([focus]);
    for (let hops = 0, level = [focus]; hops < 5; hops++) {
      level = level.flatMap((id) => side.get(id).filter((next) => !seen.has(next) && seen.add(next)));
    }
    seen.forEach((id) => kept.add(id));
  }
  const edges = graph.edges.filter((edge) => edge.every((id) => kept.has(id)));
  return { nodes: graph.nodes.filter((node) => kept.has(node.id)), edges, focus };
}

/** Gives `count` random leaves 30 new neighbours each, on their free side. The graph's own assets are tagged `shown`. */
export function withHiddenNeighbours(graph, count, seed) {
  const [sides, next] = [neighbours(graph), random(seed)];
  const free = graph.nodes.flatMap(({ id, group }) => {
    const empty = Object.keys(sides).filter((side) => sides[side].get(id).length === 0);
    return empty.length === 1 ? [{ id, group, direction: empty[0] }] : [];
  });
  const leaves = Array.from({ length: count }, () => free.splice(Math.floor(next() * free.length), 1)[0]);
  const [nodes, edges] = [graph.nodes.map((node) => ({ ...node, tags: ["shown"] })), [...graph.edges]];
  for (const { id, group, direction } of leaves) {
    for (let at = 0; at < 30; at++) {
      const added = `expanded_${nodes.length}`;
      nodes.push({ id: added, kind: "table", group });
      edges.push(direction === "downstream" ? [id, added] : [added, id]);
    }
  }
  return { nodes, edges, leaves };
}

/** Positions for renderers that bring no layout: a tile for each domain, so that nearly all edges are short. */
export function tiled(graph) {
  const { upstream, downstream } = neighbours(graph);
  const waiting = new Map([...upstream].map(([id, parents]) => [id, parents.length]));
  const order = graph.nodes.map((node) => node.id).filter((id) => waiting.get(id) === 0);
  const depth = new Map();
  for (const id of order) {
    depth.set(id, Math.max(-1, ...upstream.get(id).map((parent) => depth.get(parent))) + 1);
    order.push(...downstream.get(id).filter((child) => waiting.set(child, waiting.get(child) - 1).get(child) === 0));
  }
  const [across, down] = [CARD.width + CARD.columnGap, CARD.height + CARD.rowGap];
  const tiles = [...groupBy(graph.nodes, (node) => node.group).values()].map((nodes) => {
    const columns = groupBy(nodes, (node) => depth.get(node.id));
    return {
      columns,
      width: Math.max(...columns.keys()) + 1,
      height: Math.max(...[...columns.values()].map((it) => it.length)) + 1,
    };
  });
  const shelf =
    Math.sqrt(1.6 * tiles.reduce((area, tile) => area + tile.width * across * tile.height * down, 0)) / across;
  const nodes = [];
  let [left, top, tallest] = [0, 0, 0];
  for (const tile of tiles) {
    if (left > 0 && left + tile.width / 2 > shelf) [left, top, tallest] = [0, top + tallest, 0];
    for (const [column, members] of tile.columns) {
      members.forEach(({ id }, row) =>
        nodes.push({ id, x: (left + column + 0.5) * across, y: (top + row + 0.5) * down }),
      );
    }
    [left, tallest] = [left + tile.width, Math.max(tallest, tile.height)];
  }
  const [width, height] = ["x", "y"].map(
    (axis) => nodes.reduce((most, node) => Math.max(most, node[axis]), 0) + across / 2,
  );
  const distance = (node) =>
    depth.get(node.id) === 2 ? Math.hypot(node.x - width / 2, node.y - height / 2) : Infinity;
  const { x, y } = nodes.reduce((best, node) => (distance(node) < distance(best) ? node : best));
  const whole = { x: width / 2, y: height / 2, zoom: 0.9 * Math.min(1280 / width, 800 / height) };
  return { nodes, edges: graph.edges, width, height, views: { reading: { x, y, zoom: 1 }, whole } };
}
