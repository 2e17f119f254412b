// The page, as a person uses it.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch } from "../support/chromium.js";
import { serve } from "../support/companion.js";
import { AWKWARD, ESTATE, run } from "../support/fixtures.js";
import { centre, Viewer } from "../support/viewer.js";

let browser, estate;
before(async () => ([browser, estate] = await Promise.all([launch("webgpu"), serve(ESTATE)])));
after(() => Promise.all([browser.close(), estate.stop()]));
const open = (query, options) =>
  Viewer.open(browser, `${estate.url}/?${query}`, { reducedMotion: "reduce", ...options });
const subject = (viewer, name) => viewer.page.getByRole("button", { name, exact: true }).waitFor();

test("the start screen finds an asset from the keyboard, and Back returns to it", async () => {
  const viewer = await open("");
  await viewer.page.getByText("111 assets and 108 edges.").waitFor();
  await viewer.page.keyboard.type("reven");
  await viewer.page.keyboard.press("Enter");
  await viewer.page.waitForURL(/focus=revenue/);
  assert.equal((await viewer.names()).length, 7);
  await viewer.page.goBack();
  await viewer.page.getByRole("heading", { name: "Best connected" }).waitFor();
  await viewer.close();
});

test("the search box takes a selector", async () => {
  const viewer = await open("focus=orders");
  await viewer.page.getByRole("searchbox").fill("stg_*+1");
  await viewer.page.keyboard.press("Enter");
  assert.deepEqual(await viewer.names(), ["orders", "stg_orders", "stg_payments"]);
  await viewer.close();
});

test("depth changes on one side, and the focus holds still", async () => {
  const viewer = await open("focus=orders&up=1&down=1");
  await viewer.drag([640, 700], [50, -30]);
  const focus = centre(await viewer.card("orders"));
  await viewer.page.getByRole("button", { name: "More hops downstream" }).click();
  await viewer.page.getByRole("button", { name: "Fewer hops upstream" }).click();
  assert.deepEqual(await viewer.names(), ["board_pack", "orders", "revenue"]);
  assert.deepEqual(centre(await viewer.card("orders")), focus);
  assert.match(viewer.page.url(), /up=0&down=2&depth=downstream%3A1&depth=upstream%3A1$/);
  await viewer.page.goBack();
  assert.equal((await viewer.names()).length, 5, "Back undoes one change");
  await viewer.close();
});

test("a double click refocuses, even where the panel opens between its clicks", async () => {
  const viewer = await open("focus=orders");
  await viewer.drag([400, 700], [720, -290]);
  await viewer.page.mouse.dblclick(...centre(await viewer.card("stg_orders")), { delay: 40 });
  await subject(viewer, "stg_orders");
  assert.deepEqual(centre(await viewer.card("stg_orders")), [640, 400]);
  assert.ok(!(await viewer.names()).includes("stg_payments"));
  await viewer.close();
});

test("a hub folds behind a counted card, which opens by the page, and its link shows the same", async () => {
  const viewer = await open("focus=calendar");
  await viewer.page.getByText("9 of 101 assets").waitFor();
  await viewer.click("92 more downstream");
  await viewer.card("42 more downstream");
  const linked = await Viewer.open(browser, viewer.page.url());
  assert.deepEqual(await linked.shape(), await viewer.shape());
  await linked.close();
  await viewer.page.getByLabel("Fold hubs").click();
  assert.equal((await viewer.names()).length, 101);
  await viewer.close();
});

test("the details panel counts by kind, and lists who claims each edge", async () => {
  const events = await serve([run("j1", "COMPLETE", ["a"], ["b"]), run("j2", "FAIL", ["a"], ["b"])]);
  const viewer = await Viewer.open(browser, `${events.url}/?focus=b`);
  await viewer.click("b");
  const details = viewer.page.getByRole("complementary", { name: "Details" });
  await details.getByRole("heading", { name: "Upstream 2 jobs" }).waitFor();
  assert.deepEqual(await details.locator(".witness").allTextContents(), [
    "Seen in runs of job j2",
    "Seen in runs of job j1",
  ]);
  await details.getByRole("button", { name: "j2 failing" }).click();
  await details.getByText(/^Failed/).waitFor();
  await viewer.page.getByRole("application").press("Escape");
  await details.waitFor({ state: "detached" });
  await viewer.close();
  await events.stop();
});

test("a description shows in a panel that scrolls, and fit keeps clear of the panel", async () => {
  const edges = Array.from({ length: 10 }, (_, at) => ["hub", `leaf_${at}`]);
  const star = await serve({
    nodes: [{ id: "hub", description: "The centre." }, ...edges.map(([, id]) => ({ id }))],
    edges,
  });
  const viewer = await Viewer.open(browser, `${star.url}/?focus=hub&selected=hub`, {
    viewport: { width: 900, height: 600 },
  });
  assert.ok((await viewer.page.getByText("The centre.").boundingBox()).height > 10);
  await viewer.call("fit");
  const panel = await viewer.page.getByRole("complementary").boundingBox();
  assert.ok((await viewer.inspect()).cards.every((card) => card.x > 0 && card.x + card.width < panel.x));
  await viewer.close();
  await star.stop();
});

test("an awkward name stays text in the link, the search and the panel", async () => {
  const viewer = await open(String(new URLSearchParams({ focus: AWKWARD, selected: AWKWARD })));
  await viewer.page.getByRole("heading", { name: AWKWARD }).waitFor();
  await viewer.page.getByRole("searchbox").fill("onerror");
  await viewer.page.getByRole("search").getByText(AWKWARD).waitFor();
  assert.equal(new URL(viewer.page.url()).searchParams.get("focus"), AWKWARD);
  assert.equal(await viewer.page.evaluate(() => window.ran), undefined);
  await viewer.close();
});

test("an ambiguous or misspelt name offers candidates", async () => {
  for (const [name, message, choice] of [
    ["accounts", /names 2 assets/, "billing accounts"],
    ["revenu", /No asset is named "revenu"/, "revenue"],
  ]) {
    const viewer = await open(`focus=${name}`);
    assert.match(await viewer.page.getByRole("alert").textContent(), message);
    await viewer.page.getByRole("alert").getByRole("button", { name: choice }).click();
    assert.ok((await viewer.names()).length >= 3);
    await viewer.close();
  }
});

test("an empty answer and a bad link each say what is wrong", async () => {
  for (const [query, message] of [
    ["select=tag:nothing", /No asset matches/],
    ["select=a,,b", /at character 3/],
    ["focus=orders&up=many", /`up` must be a whole number/],
    ["focus=orders&at=yesterday", /"yesterday" is not a time/],
  ]) {
    const viewer = await open(query);
    assert.match(await viewer.page.getByRole("alert").textContent(), message);
    await viewer.close();
  }
});

test("a slow companion shows as loading, and one that is down as an error that can be retried", async () => {
  const viewer = await open("");
  const stalled = new Promise((resolve) => viewer.page.route("**/graph?*", resolve));
  await viewer.page.getByRole("button", { name: /calendar/ }).click();
  await viewer.page.getByText("Loading lineage…").waitFor();
  await (await stalled).abort();
  await viewer.page.getByText(/cannot be reached/).waitFor();
  await viewer.page.unrouteAll();
  await viewer.page.getByRole("button", { name: "Try again" }).click();
  await viewer.card("calendar");
  await viewer.close();
});

test("an expansion that fails is taken back, and the picture stays", async () => {
  const viewer = await open("focus=orders&up=0&down=0");
  await viewer.page.route("**/graph?*", (route) => route.abort());
  await viewer.clickHandle("orders", "upstream");
  assert.match(await viewer.page.getByRole("alert").textContent(), /cannot be reached/);
  assert.deepEqual([await viewer.names(), (await viewer.call("save")).actions], [["orders"], []]);
  await viewer.close();
});

test("a request that the browser cancels just after Back is made again", async () => {
  const viewer = await open("focus=orders&up=0&down=0");
  await viewer.call("restore", { focus: "revenue" });
  await viewer.page.route("**/graph?*", (route) => route.abort(), { times: 1 });
  await viewer.page.goBack();
  assert.deepEqual(await viewer.names(), ["orders"]);
  await viewer.close();
});
