// The page over a real Neo4j.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { launch } from "../support/chromium.js";
import { companion } from "../support/companion.js";
import { COLOURS } from "../support/fixtures.js";
import { Neo4j } from "../support/neo4j.js";
import { centre, Viewer } from "../support/viewer.js";

const example = (name) => fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));
const open = (url) => Viewer.open(browser, url, { reducedMotion: "reduce" });

const neo4j = new Neo4j();
let browser, mapped, written;
before(async () => {
  [browser] = await Promise.all([launch("webgpu"), neo4j.start()]);
  await neo4j.cypher(readFileSync(example("neo4j/reads-and-writes.cypher"), "utf8"));
  mapped = await companion("serve", "--config", example("neo4j/reads-and-writes.toml"), "--neo4j", neo4j.url);
  written = await companion("serve", example("graph.csv"), "--db", neo4j.file("lineage.db"), "--neo4j", neo4j.url);
  const hasGaps = async () => (await (await fetch(`${written.url}/api/v1/graph`)).json()).gaps.length > 0;
  while (await hasGaps());
});
after(() => Promise.all([browser.close(), mapped.stop(), written.stop(), neo4j.remove()]));

test("a mapped graph is searched, opened, expanded and inspected", async () => {
  const viewer = await open(`${mapped.url}/?up=1&down=1`);
  await viewer.page.getByText("10 assets and 9 edges.").waitFor();
  await viewer.page.keyboard.type("marts.rev");
  await viewer.page.keyboard.press("Enter");
  await viewer.page.waitForURL(/focus=analytics.marts.revenue/);
  assert.deepEqual(await viewer.names(), ["analytics.marts.revenue", "build_revenue", "roll_up"]);

  const job = await viewer.card("build_revenue");
  assert.deepEqual(job.unshown, { upstream: 2, downstream: 0 });
  await viewer.clickHandle("build_revenue", "upstream");
  assert.deepEqual(centre(await viewer.card("build_revenue")), centre(job));
  await viewer.call("fit");
  const payments = await viewer.card("raw.shop.payments");
  assert.ok(payments.x < (await viewer.card("build_revenue")).x);
  assert.ok((await viewer.pixels()).count(payments, COLOURS.text, 90) > 20);

  await viewer.click("raw.shop.payments");
  const panel = viewer.page.getByRole("complementary");
  await panel.getByText("Data Platform").waitFor();
  await panel
    .getByRole("button", { name: /load_payments/ })
    .getByRole("img", { name: "failing" })
    .waitFor();
  await viewer.close();
});

test("while Neo4j is down the page says so and shows no source, and then it recovers", async () => {
  const address = `${written.url}/?focus=marts.revenue&up=1`;
  const earlier = await open(address);
  const whole = (await earlier.inspect()).cards;
  await neo4j.kill();

  await earlier.clickHandle("staging.orders", "upstream");
  await earlier.page.getByRole("alert").getByText("Lineage is unavailable").waitFor();
  assert.deepEqual((await earlier.inspect()).cards, whole, "a failed expansion leaves the picture as it was");
  await earlier.close();

  const elsewhere = await open(`${mapped.url}/?focus=revenue`);
  await elsewhere.page.getByRole("alert").getByText("Lineage is unavailable").waitFor();
  assert.deepEqual(await elsewhere.names(), []);

  const viewer = await open(address);
  await viewer.page.getByRole("status").getByText("Lineage is unavailable").waitFor();
  const focus = await viewer.card("marts.revenue");
  assert.equal(focus.unshown, null);
  const handle = { x: focus.x - 12, y: centre(focus)[1] - 6, width: 10, height: 12 };
  assert.ok((await viewer.pixels()).count(handle, COLOURS.accent, 90) > 3, "its handle shows a question mark");
  await viewer.click("marts.revenue");
  await viewer.page.getByText("Not known: lineage is unavailable.").first().waitFor();
  assert.equal(await viewer.page.getByText("Nothing is known to feed it").count(), 0);

  await neo4j.start();
  await viewer.page.getByRole("button", { name: "Try again" }).click();
  await viewer.page
    .getByRole("complementary")
    .getByRole("button", { name: /orders/ })
    .waitFor();
  const shape = (cards) => cards.map(({ id, x, y }) => [id, Math.round(x - cards[0].x), Math.round(y - cards[0].y)]);
  assert.deepEqual(shape((await viewer.inspect()).cards), shape(whole));
  await elsewhere.page.getByRole("button", { name: "Try again" }).click();
  assert.equal((await elsewhere.names()).length, 10);
  await Promise.all([viewer.close(), elsewhere.close()]);
});
