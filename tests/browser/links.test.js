// A view as a link, as `save()`, and as a saved view.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch } from "../support/chromium.js";
import { companion, serve } from "../support/companion.js";
import { ESTATE, SHOP } from "../support/fixtures.js";
import { rowsOf } from "../support/sheet.js";
import { centre, Viewer } from "../support/viewer.js";

let browser, estate;
before(async () => ([browser, estate] = await Promise.all([launch("webgpu"), serve(ESTATE)])));
after(() => Promise.all([browser.close(), estate.stop()]));
const open = (url) => Viewer.open(browser, url, { reducedMotion: "reduce" });

test("inspecting moves nothing, an expanded card stays, and Back and Forward bring each picture back", async () => {
  const viewer = await open(`${estate.url}/?focus=orders&up=1&down=2`);
  await viewer.drag([640, 700], [-330, -60]);
  const first = await viewer.picture();
  for (const name of ["orders", "stg_orders", "stg_payments", "revenue", "orders"]) {
    await viewer.click(name);
    assert.deepEqual(await viewer.picture(), first);
  }
  await viewer.drag([640, 700], [300, 0]);
  const [before, leaf] = [await viewer.picture(), centre(await viewer.card("stg_orders"))];
  await viewer.clickHandle("stg_orders", "upstream");
  assert.deepEqual(centre(await viewer.card("stg_orders")), leaf);
  await viewer.page.getByRole("button", { name: "Zoom out" }).click();
  const expanded = await viewer.picture();
  await viewer.page.goBack();
  assert.deepEqual(await viewer.picture(), before);
  await viewer.page.goForward();
  assert.deepEqual(await viewer.picture(), expanded);
  await viewer.close();
});

test("after random actions, a fresh element and a link show the same picture, and graph, list, count and CSV agree", async () => {
  const demo = await companion("demo", "--assets", "400");
  let seed = 7;
  const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
  const [viewer, linked] = [await open(demo.url), await open(demo.url)];
  for (let round = 0; round < 8; round++) {
    await viewer.page.goto(
      `${demo.url}/?${pick(["focus=analytics.marts.orders&up=2&down=2", "focus=dim_date&down=1", "select=2%2Btag:certified"])}`,
    );
    for (let step = 0; step < 9; step++) {
      const { cards, groups } = await viewer.inspect();
      const [card, side] = [pick(cards)?.id, pick(["upstream", "downstream"])];
      const actions = [
        () => card && viewer.call("expand", card, side),
        () => card && viewer.call("expand", card, side),
        () => card && viewer.call("collapse", card, side),
        () => groups.length && viewer.call(pick(["openGroup", "closeGroup"]), pick(groups).id),
        () => viewer.call("restore", { [pick(["up", "down"])]: pick([0, 1, 2, 3]) }),
        () => viewer.call("restore", { hide: pick([[], ["kind:job"], ["kind:view", "status:unknown"]]) }),
        () =>
          viewer.call(
            "restore",
            pick([{ group: ["schema"] }, { group: ["owner", "job"] }, { fold: false }, { lens: "owner" }]),
          ),
        () => viewer.drag([30, 690], [pick([0, 150, 400]), pick([-300, -40])]),
        () => viewer.page.getByRole("button", { name: pick(["Zoom out", "Fit to screen", "Tidy the layout"]) }).click(),
      ];
      await pick(actions)();
    }
    const [picture, saved, { assets, cards }] = [
      await viewer.picture(),
      await viewer.call("save"),
      await viewer.inspect(),
    ];
    await linked.page.evaluate(() =>
      document.querySelector("watershed-lineage").replaceWith(document.createElement("watershed-lineage")),
    );
    await linked.call("restore", saved);
    assert.deepEqual(await linked.picture(), picture, JSON.stringify(saved));
    await linked.page.goto(viewer.page.url());
    assert.deepEqual([await linked.picture(), await linked.call("save")], [picture, saved], viewer.page.url());

    const listed = await linked.listed();
    assert.deepEqual(
      listed.map(({ id }) => id).sort(),
      rowsOf(await viewer.exported("csv"))
        .map(({ id }) => id)
        .sort(),
    );
    assert.match(await viewer.page.locator(".counts b").textContent(), new RegExp(`(^| )${listed.length} assets?$`));
    const [drawn, unfolded] = [cards.filter((it) => !it.overflow && !it.group), listed.filter(({ folded }) => !folded)];
    const enclosed = (await viewer.inspect()).groups.reduce((sum, group) => sum + (group.open ? 0 : group.assets), 0);
    assert.deepEqual([assets, drawn.length + enclosed], [listed.length, unfolded.length]);
    assert.ok(drawn.every((card) => unfolded.some(({ id }) => id === card.id)));
  }
  await Promise.all([viewer.close(), linked.close(), demo.stop()]);
});

test("a saved view has a short link, and is live or frozen; a link to an asset that has gone says so", async () => {
  const shop = await serve(SHOP, "--db", "FOLDER/lineage.db");
  const [viewer, links] = [await open(`${shop.url}/?focus=revenue&up=2`), []];
  await viewer.drag([640, 700], [90, -60]);
  for (const name of ["Live <b>one</b>", "Frozen"]) {
    await viewer.page.getByRole("button", { name: "Share" }).click();
    await viewer.page.getByLabel("Name of the view").fill(name);
    await viewer.page.getByRole("checkbox", { name: "Frozen" }).setChecked(name === "Frozen");
    await viewer.page.getByRole("button", { name: "Save" }).click();
    links.push(await viewer.page.getByLabel("Short link").inputValue());
    await viewer.page.keyboard.press("Escape");
  }
  assert.match(links[0], /\/v\/[\w-]{10}$/);
  const picture = await viewer.picture();
  await shop.rewrite({ edges: [["orders_v2", "revenue"]] });

  await viewer.page.goto(links[0]);
  assert.deepEqual(await viewer.names(), ["orders_v2", "revenue"]);
  await viewer.page.goto(links[1]);
  assert.deepEqual(await viewer.picture(), picture);
  await viewer.page.locator(".toolbar").getByText("Frozen", { exact: true }).waitFor();
  await viewer.page.reload();
  await viewer.page.getByText(/^Snapshot of/).waitFor();
  await viewer.call("expand", "stg_orders", "upstream");
  await viewer.page.getByText(/goes on past the 5 assets/).waitFor();
  await viewer.page.getByRole("button", { name: "Show live" }).click();
  assert.deepEqual(await viewer.names(), ["orders_v2", "revenue"]);

  await viewer.page.goto(`${shop.url}/?focus=orders`);
  assert.match(await viewer.page.getByRole("alert").textContent(), /has been gone since .*orders_v2/);
  await viewer.page.goto(shop.url);
  await viewer.page.getByRole("button", { name: "Delete Frozen" }).click();
  await viewer.page.getByRole("button", { name: "Delete it for all" }).click();
  await viewer.page.getByText("frozen", { exact: true }).waitFor({ state: "detached" });
  await viewer.page.getByRole("button", { name: /Live <b>one<\/b> live/ }).click();
  await viewer.card("orders_v2");
  await viewer.page.goto(links[1]);
  assert.match(await viewer.page.getByRole("alert").textContent(), /no such saved view/i);
  await Promise.all([viewer.close(), shop.stop()]);
});
