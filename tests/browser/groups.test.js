// Groups and cycles, as a person meets them.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch } from "../support/chromium.js";
import { serve } from "../support/companion.js";
import { AWKWARD, COLOURS, run } from "../support/fixtures.js";
import { centre, Viewer } from "../support/viewer.js";

const table = (id, platform, owner, tags) => ({ id, platform, owners: [owner], tags });

/** The marts are left for a tool and entered again. */
const WAREHOUSE = {
  nodes: [
    table("raw.orders", "postgres", "ops", ["pii"]),
    table("marts.orders", "snowflake", "finance", ["pii", "gold"]),
    table("tools.scores", "snowflake", AWKWARD, []),
    table("marts.ranking", "snowflake", "finance", []),
  ],
  edges: [
    ["raw.orders", "marts.orders"],
    ["marts.orders", "tools.scores"],
    ["tools.scores", "marts.ranking"],
  ],
};

let browser, warehouse;
before(async () => ([browser, warehouse] = await Promise.all([launch("webgpu"), serve(WAREHOUSE)])));
after(() => Promise.all([browser.close(), warehouse.stop()]));
const open = (url) => Viewer.open(browser, url, { reducedMotion: "reduce", viewport: { width: 1500, height: 800 } });
const titles = async (viewer) => (await viewer.inspect()).groups.map((group) => group.title).sort();
const holds = (outer, inner) =>
  outer.x < inner.x &&
  outer.y < inner.y &&
  inner.x + inner.width < outer.x + outer.width &&
  inner.y + inner.height < outer.y + outer.height;
const WHOLE = { x: 0, y: 60, width: 1500, height: 680 };

test("groups nest in the order chosen, and close and open all at once", async () => {
  const viewer = await open(`${warehouse.url}/?select=*`);
  await viewer.page.getByRole("button", { name: "Group" }).click();
  await viewer.page.getByRole("checkbox", { name: "Platform" }).check();
  await viewer.page.getByRole("checkbox", { name: "Schema" }).check();
  assert.deepEqual(await titles(viewer), ["marts", "postgres", "raw", "snowflake", "tools"]);
  const [platform, schema] = [await viewer.group("snowflake"), await viewer.group("marts")];
  assert.ok(holds(platform, schema) && holds(schema, await viewer.card("marts.ranking")));
  assert.ok(!holds(schema, await viewer.card("tools.scores")));
  assert.match(viewer.page.url(), /group=platform%2Cschema%2Cjob/);

  await viewer.page.getByRole("button", { name: "Close all" }).click();
  assert.deepEqual(await viewer.names(), ["postgres", "snowflake"]);
  await viewer.page.getByText("4 in 2 closed groups").waitFor();
  await viewer.click("snowflake");
  assert.deepEqual(await viewer.names(), ["marts", "postgres", "tools"]);
  await viewer.page.goBack();
  assert.deepEqual(await viewer.names(), ["postgres", "snowflake"]);
  await viewer.close();
});

test("a group closes and opens in place, shows no false cycle, and its link shows the same", async () => {
  const viewer = await open(`${warehouse.url}/?select=*&group=schema`);
  const [frame, start] = [await viewer.group("marts"), await viewer.inspect()];
  await viewer.page.mouse.click(frame.x + 80, frame.y + 14);
  const [closed, { cards }] = [await viewer.group("marts"), await viewer.inspect()];
  assert.deepEqual(
    [closed.open, closed.y, closed.assets, closed.edges],
    [false, frame.y, 2, { upstream: 2, downstream: 1 }],
  );
  assert.ok(cards.every((card) => !card.cycle));
  assert.equal((await viewer.pixels()).count(WHOLE, COLOURS.violet, 12), 0);
  assert.doesNotMatch(await viewer.page.getByRole("status").textContent(), /cycle/);

  const linked = await open(viewer.page.url());
  assert.deepEqual(await linked.shape(), await viewer.shape());
  await linked.close();
  await viewer.call("openGroup", "marts");
  assert.deepEqual((await viewer.inspect()).cards, start.cards);
  await assert.rejects(viewer.call("closeGroup", "nothing"), /no one group is named "nothing"/);
  await viewer.close();
});

test("owners and tags group by their whole set, and an awkward one survives the link", async () => {
  const viewer = await open(`${warehouse.url}/?select=*&group=tag`);
  assert.deepEqual(await titles(viewer), ["gold, pii", "pii"]);
  await viewer.call("restore", { group: ["owner"] });
  await viewer.call("closeGroup", AWKWARD);
  await viewer.page.reload();
  assert.equal((await viewer.card(AWKWARD)).group, true);
  await assert.rejects(viewer.call("restore", { group: "colour" }), /`group` takes .* not "colour"/);
  await viewer.close();
});

test("a job's DAG is a group by default, which closes to its gravest status; a real cycle is violet", async () => {
  const events = await serve([
    run("nightly.extract", "COMPLETE", ["source"], ["staged"]),
    run("nightly.load", "FAIL", ["staged", "orders"], ["orders"]),
  ]);
  const viewer = await open(`${events.url}/?select=*`);
  assert.ok(holds(await viewer.group("nightly"), await viewer.card("staged")));
  const orders = await viewer.card("orders");
  const pastItsRight = { x: orders.x + orders.width + 8, y: centre(orders)[1] + 2, width: 30, height: 30 };
  assert.ok(orders.cycle && (await viewer.pixels()).count(pastItsRight, COLOURS.violet, 50) > 4);

  await viewer.call("closeGroup", "nightly");
  const closed = await viewer.group("nightly");
  assert.deepEqual([await viewer.names(), closed.status], [["nightly", "source"], "failing"]);
  assert.ok((await viewer.pixels()).count(closed, COLOURS.red, 50) > 20);
  await viewer.close();
  await events.stop();
});
