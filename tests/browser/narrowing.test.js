// Filters, selectors, paths, lenses and the list.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch } from "../support/chromium.js";
import { serve } from "../support/companion.js";
import { COLOURS, SHOP } from "../support/fixtures.js";
import { rowsOf } from "../support/sheet.js";
import { centre, Viewer } from "../support/viewer.js";

const OWNED = {
  nodes: [...new Set(SHOP.edges.flat())].map((id) => ({
    id,
    kind: id.startsWith("stg") ? "view" : "table",
    owners: [id.startsWith("raw") ? "Ingest, EU" : "Finance"],
  })),
  edges: SHOP.edges,
};
let browser, shop;
before(async () => ([browser, shop] = await Promise.all([launch("webgpu"), serve(OWNED)])));
after(() => Promise.all([browser.close(), shop.stop()]));
const open = (query, { url } = shop) => Viewer.open(browser, `${url}/?${query}`, { reducedMotion: "reduce" });

test("a filter bridges across what it hides, and says how much", async () => {
  const viewer = await open("focus=orders");
  await viewer.page.getByRole("button", { name: "Filter" }).click();
  await viewer.page.getByRole("checkbox", { name: "view 2" }).uncheck();
  await viewer.page.getByText("5 assets · 4 edges · 2 hidden by filters").waitFor();
  assert.equal((await viewer.exported("svg")).match(/>1 hidden</g).length, 2);
  await viewer.page.getByRole("button", { name: "Only Ingest, EU" }).click();
  assert.deepEqual(await viewer.names(), ["orders", "raw_orders", "raw_payments"]);
  assert.deepEqual((await viewer.card("orders")).barriers, { upstream: null, downstream: "hidden" });
  await viewer.page.goBack();
  assert.equal((await viewer.names()).length, 5);
  await viewer.page.getByRole("button", { name: "Clear" }).click();
  assert.equal((await viewer.names()).length, 7);
  await viewer.close();
});

test("with a deleted asset, graph, list, count and CSV have the same ids at each depth and filter", async () => {
  const chain = (names) => ({ edges: names.slice(1).map((name, at) => [names[at], name]) });
  const estate = await serve(
    { edges: [...chain(["a", "b", "c", "d"]).edges, ["gone", "c"]] },
    "--db",
    "FOLDER/lineage.db",
  );
  await estate.rewrite(chain(["a", "b", "c", "d"]));
  const viewer = await open("focus=d", estate);
  for (const up of [3, 1, 2, 0])
    for (const hide of [[], ["c"]]) {
      await viewer.call("restore", { hide });
      await viewer.call("restore", { up: 3 });
      await viewer.call("restore", { up });
      const expected = ["a", "b", "c", "d"].slice(3 - up).filter((name) => !hide.includes(name));
      const [listed, rows] = [await viewer.listed(), rowsOf(await viewer.exported("csv"))].map((all) =>
        all.map(({ id }) => id).sort(),
      );
      assert.deepEqual([await viewer.names(), listed, rows], [expected, expected, expected]);
      assert.equal(parseInt(await viewer.page.locator(".counts").textContent()), expected.length);
    }
  await Promise.all([viewer.close(), estate.stop()]);
});

test("the selector box completes, and points at a mistake", async () => {
  const viewer = await open("focus=orders");
  const box = viewer.page.getByRole("searchbox");
  await box.fill("revenue+ ordrs+");
  assert.equal(await viewer.page.locator(".pointer mark").textContent(), "ordrs+");
  for (const [typed, option] of [
    ["own", "owner:"],
    ["i", "Ingest, EU"],
  ]) {
    await (typed === "own" ? box.fill("revenue+ own") : box.pressSequentially(typed));
    await viewer.page.getByRole("option", { name: option, exact: true }).waitFor();
    await box.press("Tab");
  }
  assert.equal(await box.inputValue(), 'revenue+ owner:"Ingest, EU"');
  await box.press("Enter");
  assert.deepEqual(await viewer.names(), ["board_pack", "raw_orders", "raw_payments", "revenue"]);
  await viewer.close();
});

test("all paths between two assets are shown whichever is picked first, and none is said to be none", async () => {
  const viewer = await open("focus=orders");
  const pathsBetween = async (one, other) => {
    await viewer.call("restore", { select: "*", selected: one });
    await viewer.page.getByRole("heading", { name: one }).waitFor();
    await viewer.page.getByRole("button", { name: "Paths to…" }).click();
    await viewer.page.keyboard.type(other);
    await viewer.page.getByRole("option", { name: other }).click();
    await viewer.page.getByRole("button", { name: `${one} ↔ ${other}` }).waitFor();
    return viewer.names();
  };
  assert.deepEqual(await pathsBetween("revenue", "raw_orders"), ["orders", "raw_orders", "revenue", "stg_orders"]);
  assert.deepEqual(await pathsBetween("raw_orders", "raw_payments"), []);
  await viewer.page.getByRole("heading", { name: "No path" }).waitFor();
  await viewer.close();
});

test("a lens recolours, with a legend, and moves nothing", async () => {
  const viewer = await open("focus=stg_orders");
  const picture = await viewer.picture();
  await viewer.page.getByLabel("Colour by").selectOption("owner");
  assert.deepEqual(
    [await viewer.picture(), await viewer.page.locator(".summary .key").allTextContents()],
    [picture, ["Finance4", "Ingest, EU1"]],
  );
  const [pixels, raw, orders] = [await viewer.pixels(), await viewer.card("raw_orders"), await viewer.card("orders")];
  assert.deepEqual(
    [raw, orders].map((card) => pixels.count(card, COLOURS.blue, 45) > 10),
    [false, true],
  );
  await viewer.close();
});

test("the list sorts by any column, and its rows open the details", async () => {
  const viewer = await open("focus=orders&list=on");
  await viewer.listed();
  const hops = await viewer.page.locator(".list tbody td:nth-of-type(5)").allTextContents();
  assert.equal(hops.join(), "0 ,1 upstream,1 upstream,2 upstream,2 upstream,1 downstream,2 downstream");
  assert.equal(rowsOf(await viewer.exported("csv")).find(({ id }) => id === "revenue").side, "downstream");
  const order = async (column) => {
    await viewer.page.getByRole("columnheader", { name: column }).getByRole("button").click();
    return (await viewer.listed()).map(({ id }) => id).slice(0, 2);
  };
  assert.deepEqual(
    [await order("Name"), await order("Name"), await order("Upstream")],
    [
      ["board_pack", "orders"],
      ["stg_payments", "stg_orders"],
      ["orders", "board_pack"],
    ],
  );
  await viewer.page.getByRole("table").getByRole("button", { name: "revenue" }).click();
  await viewer.page.getByRole("heading", { name: "revenue" }).waitFor();
  await viewer.page.getByRole("button", { name: "List" }).click();
  assert.deepEqual(centre(await viewer.card("orders")), [640, 400]);
  await viewer.close();
});
