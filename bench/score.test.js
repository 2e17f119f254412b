import assert from "node:assert/strict";
import { test } from "node:test";
import { random } from "./graphs.js";
import { cross, crossings } from "./score.js";

test("the scorer agrees with comparing every pair of lines", () => {
  const next = random(3);
  for (let turn = 0; turn < 200; turn++) {
    // Coarse grids force ties, shared ends, and upright and collinear lines.
    const on = (pitch) => Math.floor(next() * [3, 6, 20, 5000][turn % 4]) * pitch;
    const lines = Array.from({ length: 80 }, () => [on(150), on(30), on(150), on(30)]);
    const pairs = lines.flatMap((line, at) => lines.slice(0, at).filter((other) => cross(line, other)));
    assert.equal(crossings(lines), pairs.length);
  }
});
