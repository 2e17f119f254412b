// Incidents, time, contexts, edges, and a view that follows the news.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch } from "../support/chromium.js";
import { companion, serve } from "../support/companion.js";
import { COLOURS, run, times } from "../support/fixtures.js";
import { centre, Viewer } from "../support/viewer.js";

let browser;
before(async () => (browser = await launch("webgpu")));
after(() => browser.close());
const open = ({ url }, query) =>
  Viewer.open(browser, `${url}/?${query}`, { reducedMotion: "reduce", timezoneId: "Asia/Tokyo" });

const at = (hour, event) => ({ ...event, eventTime: `2026-03-01T0${hour}:00:00Z`, run: { runId: `run-${hour}` } });
async function emit({ url }, event, query = "") {
  const response = await fetch(`${url}/api/v1/lineage?${query}`, { method: "POST", body: JSON.stringify(event) });
  assert.equal(response.status, 200);
}
const isRed = async (viewer, name) => (await viewer.pixels()).count(await viewer.card(name), COLOURS.red, 40) > 10;

test("the demo's incident opens on its causes and its blast radius, with healthy branches folded", async () => {
  const demo = await companion("demo", "--assets", "600");
  const viewer = await open(demo, "");
  await viewer.page.locator("section:has-text('Failing') .row[title$='marts.orders']").click();
  const { cards, assets } = await viewer.inspect();
  assert.match(viewer.page.url(), /mode=incident/);
  assert.match(await viewer.page.locator(".cause").first().innerText(), /order_lines.*changed.*quantity removed/s);
  const cause = await viewer.card("shop.public.order_lines");
  assert.ok(cause.x >= 0 && (await viewer.card("analytics.marts.orders")).x < 1280 - cause.width);
  assert.ok(cards.length < assets && !cards.some((card) => /carts|Daily trading/.test(card.name)));
  await viewer.page.getByRole("button", { name: /Daily trading/ }).waitFor();

  await viewer.page.locator(".cause button").nth(1).click();
  const attempt = viewer.page.locator(".details .result", { hasText: "Run failed on attempt 2" });
  assert.match(await attempt.getByRole("link").getAttribute("href"), /^https:\/\/airflow/);
  await viewer.call("restore", { selected: null, fold: false });
  assert.equal((await viewer.names()).length, assets);
  await viewer.page.getByRole("button", { name: "Leave the incident" }).click();
  assert.ok((await viewer.names()).includes("analytics.staging.stg_carts"));
  await Promise.all([viewer.close(), demo.stop()]);
});

test("an open view takes new statuses, in its picture, panel and exports, and no card moves", async () => {
  // The job that fails is one that a fold holds, and would come out of it in a new view.
  const jobs = times(30, (number) => run(`use_${number}`, "COMPLETE", ["hub"]));
  const estate = await serve([run("load", "COMPLETE", ["a"], ["hub"]), ...jobs]);
  const viewer = await open(estate, "focus=hub&selected=load");
  const [picture, names] = [await viewer.picture(), await viewer.names()];
  const folded = jobs.find((event) => !names.includes(event.job.name));
  await emit(estate, at(1, { ...folded, eventType: "FAIL" }));
  await emit(estate, at(1, run("load", "FAIL", [])));
  await viewer.page.locator(".details").getByText("Run failed").waitFor();
  await viewer.page.locator(".summary .key", { hasText: "failing" }).waitFor();
  assert.ok(await isRed(viewer, "load"));
  assert.equal((await viewer.exported("csv")).match(/,failing,/g).length, 2);
  assert.deepEqual([await viewer.picture(), (await viewer.call("save")).camera], [picture, null]);

  await emit(estate, at(2, run("load", "COMPLETE", ["b"], ["hub"])));
  await viewer.page.getByText("has changed since this was drawn").waitFor();
  assert.deepEqual([await viewer.picture(), await isRed(viewer, "load")], [picture, false]);
  const { frames } = await viewer.inspect();
  await emit(estate, at(3, run("elsewhere", "COMPLETE", ["x"])));
  for (let beat = 0; beat < 2; beat++) await viewer.page.waitForResponse(/pulse/);
  assert.equal((await viewer.inspect()).frames, frames);
  await viewer.page.getByRole("button", { name: "Redraw" }).click();
  assert.ok((await viewer.names()).includes("b"));
  await Promise.all([viewer.close(), estate.stop()]);
});

test("a card that a selector no longer picks does not stay red", async () => {
  const estate = await serve([run("one", "FAIL", ["a"]), run("two", "FAIL", ["a"])]);
  const viewer = await open(estate, "select=status:failing");
  await emit(estate, at(1, run("one", "COMPLETE", [])));
  await viewer.page.locator(".summary .key", { hasText: "healthy" }).waitFor();
  assert.deepEqual([await isRed(viewer, "one"), await isRed(viewer, "two")], [false, true]);
  await Promise.all([viewer.close(), estate.stop()]);
});

test("a failure in staging shows there, and not in production", async () => {
  const estate = await serve([run("load", "COMPLETE", ["a"], ["t"])]);
  const viewer = await open(estate, "focus=t");
  await emit(estate, at(1, run("load", "FAIL", ["a"], ["t"])), "context=staging");
  await viewer.page.getByRole("option", { name: "Staging" }).waitFor({ state: "attached" });
  assert.equal(await isRed(viewer, "load"), false);
  await viewer.page.getByLabel("Context").selectOption("staging");
  assert.ok(await isRed(viewer, "load"));
  assert.match(viewer.page.url(), /context=staging/);
  await Promise.all([viewer.close(), estate.stop()]);
});

test("the time control goes to a moment, steps from it, and lists what has changed since", async () => {
  const estate = await serve([
    at(1, run("j", "COMPLETE", ["A"], ["T"])),
    at(2, run("j", "FAIL", [])),
    at(3, run("j", "COMPLETE", ["B"], ["T"])),
  ]);
  const viewer = await open(estate, "focus=T");
  await viewer.page.locator("[popovertarget=time]").click();
  await viewer.page.getByLabel("Moment", { exact: true }).fill("2026-03-01T11:30");
  await viewer.page.getByRole("button", { name: "Go", exact: true }).click();
  await viewer.page.keyboard.press("Escape");
  assert.deepEqual(
    [(await viewer.call("save")).at, await viewer.names(), await isRed(viewer, "j")],
    ["2026-03-01T02:30:00Z", ["A", "T", "j"], true],
  );
  await viewer.page.getByRole("button", { name: "3 changes since" }).click();
  await viewer.page.getByText("Failing → healthy").waitFor();
  await viewer.page.getByText("b → j").waitFor();
  await viewer.page.getByRole("button", { name: "Earlier change" }).click();
  assert.equal((await viewer.call("save")).at, "2026-03-01T02:00:00Z");
  await viewer.page.getByRole("button", { name: "Back to now" }).click();
  assert.deepEqual([await viewer.names(), (await viewer.call("save")).compare], [["A", "B", "T", "j"], null]);
  await Promise.all([viewer.close(), estate.stop()]);
});

test("a click on an edge says who claims it, from which version, and when it was seen", async () => {
  const load = run("load", "COMPLETE", ["a"], ["t"]);
  load.job.facets = { sourceCodeLocation: { version: "4f2a91c" } };
  const estate = await serve([at(1, load), at(5, load)]);
  const viewer = await open(estate, "focus=a");
  const [from, to, picture] = [await viewer.card("a"), await viewer.card("load"), await viewer.picture()];
  await viewer.page.mouse.click((from.x + from.width + to.x) / 2, centre(from)[1] + 2);
  const claim = await viewer.page.locator(".claim").innerText();
  assert.match(claim, /Seen in runs of job load.*4f2a91c.*First seen.*10:00.*Last seen.*2:00/s);
  assert.deepEqual(await viewer.picture(), picture);
  await viewer.page.keyboard.press("Escape");
  await viewer.page.locator(".claim").waitFor({ state: "detached" });
  await Promise.all([viewer.close(), estate.stop()]);
});
