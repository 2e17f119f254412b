// Scores any layout from its cards' centres, as if each edge were a straight line between two of them.
import { CARD, groupBy } from "./graphs.js";

/** Whether two lines, each [x, y, x, y], cross inside both. */
export function cross(one, other) {
  const side = ([x0, y0, x1, y1], x, y) => Math.sign((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0));
  const splits = (line, [x0, y0, x1, y1]) => side(line, x0, y0) * side(line, x1, y1) < 0;
  return splits(one, other) && splits(other, one);
}

/** Strict ones, by merge sort. */
function inversions(values) {
  let [spare, count] = [new Float64Array(values.length), 0];
  for (let width = 1; width < values.length; width *= 2, [values, spare] = [spare, values]) {
    for (let start = 0; start < values.length; start += 2 * width) {
      const [middle, end] = [start + width, start + 2 * width].map((at) => Math.min(at, values.length));
      for (let first = start, second = middle, out = start; out < end; out++) {
        const takesFirst = second >= end || (first < middle && values[first] <= values[second]);
        count += takesFirst ? 0 : middle - first;
        spare[out] = values[takesFirst ? first++ : second++];
      }
    }
  }
  return count;
}

/** Counts the changes of order in each slab between two neighbouring values of x. */
export function crossings(lines) {
  const slanted = lines
    .filter((line) => line[0] !== line[2])
    .map(([x0, y0, x1, y1]) => (x0 < x1 ? [x0, y0, x1, y1] : [x1, y1, x0, y0]));
  const starting = groupBy(slanted, (line) => line[0]);
  let [count, open] = [0, []];
  for (const upright of lines.filter((line) => line[0] === line[2]))
    count += slanted.filter((line) => cross(upright, line)).length;
  const xs = [...new Set(slanted.flatMap((line) => [line[0], line[2]]))].sort((a, b) => a - b);
  // One rounding, so that true ties stay ties.
  const heightAt = ([x0, y0, x1, y1], x) => (y0 * (x1 - x) + y1 * (x - x0)) / (x1 - x0);
  xs.slice(0, -1).forEach((x, at) => {
    open = open.filter((line) => line[2] > x).concat(starting.get(x) ?? []);
    const ends = open.map((line) => ({
      passes: line[0] < x,
      left: heightAt(line, x),
      right: heightAt(line, xs[at + 1]),
    }));
    ends.sort((a, b) => a.left - b.left || a.right - b.right);
    count += inversions(Float64Array.from(ends, (end) => end.right));
    // Those that cross exactly on the slab's left border.
    let [before, sameLeft, sameBoth] = [undefined, 0, 0];
    for (const end of ends.filter((end) => end.passes)) {
      sameLeft = before?.left === end.left ? sameLeft + 1 : 0;
      sameBoth = sameLeft > 0 && before.right === end.right ? sameBoth + 1 : 0;
      [count, before] = [count + sameLeft - sameBoth, end];
    }
  });
  return count;
}

/** `centres` maps ids to [x, y]. Edges with an end that is not there are left out. */
export function score(centres, edges) {
  const shown = edges.filter((edge) => edge.every((id) => centres.has(id)));
  const lines = shown.map((edge) => edge.flatMap((id) => centres.get(id).map(Math.round)));
  const length = lines.reduce((sum, [x0, y0, x1, y1]) => sum + Math.hypot(x1 - x0, y1 - y0), 0);
  return { crossings: crossings(lines), length };
}

/** The share of the old cards that moved by more than half a card's height, with `anchor` held still. */
export function moved(before, after, anchor) {
  const shift = (id) => after.get(id).map((now, axis) => now - before.get(id)[axis]);
  const [x, y] = shift(anchor);
  const far = [...before.keys()].map(shift).filter((by) => Math.hypot(by[0] - x, by[1] - y) > CARD.height / 2);
  return far.length / before.size;
}
