// Without a mouse, or without eyes.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import axe from "axe-core";
import { launch } from "../support/chromium.js";
import { companion } from "../support/companion.js";
import { centre, Viewer } from "../support/viewer.js";

let browser, demo;
before(async () => ([browser, demo] = await Promise.all([launch("webgpu"), companion("demo", "--assets", "1000")])));
after(() => Promise.all([browser.close(), demo.stop()]));
const open = (path, options) => Viewer.open(browser, `${demo.url}/${path}`, { reducedMotion: "reduce", ...options });

for (const colorScheme of ["light", "dark"])
  test(`axe-core finds no violation on any screen, in ${colorScheme}`, async () => {
    const viewer = await open("?focus=analytics.marts.orders&up=1&down=1&hide=kind:job", { colorScheme });
    const [{ page }, press] = [viewer, (name) => viewer.page.getByRole("button", { name }).first().click()];
    const found = [];
    const check = async (screen, ready) => {
      await page.locator(ready).first().waitFor();
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run());
      found.push(
        ...violations.map(
          ({ id, nodes }) => `${screen}: ${id}: ${nodes[0].html.slice(0, 150)} ${nodes[0].failureSummary}`,
        ),
      );
    };
    await viewer.click("analytics.marts.orders");
    await check("details", ".witness");
    for (const [name, ready] of [
      ["Group", ".choice"],
      ["Filter", ".facet"],
      ["Share", "#share form"],
    ]) {
      await press(name);
      await check(name, ready);
    }
    await page.getByLabel("Name of the view").fill("Orders");
    await press("Save");
    await check("saved", "[aria-label='Short link']");
    await press("List");
    await check("list", ".list .row");
    for (const [text, ready] of [
      ["o", "[role=option] + [role=option]"],
      ["orders,,", ".pointer"],
    ]) {
      await page.getByRole("searchbox").fill(text);
      await check(`search ${text}`, ready);
    }
    await viewer.call("restore", { focus: "dim_date", list: false, hide: null });
    await viewer.call("restore", { selected: (await viewer.inspect()).cards.find((card) => card.overflow).id });
    await check("fold", ".details .row");
    await viewer.call("restore", { focus: "analytics.marts.orders", mode: "incident" });
    await check("incident", ".cause");
    await viewer.call("restore", { mode: null, at: new Date(Date.now() - 3_600e3).toISOString(), compare: "now" });
    await page.locator(".moment .menu-button").click();
    await check("time", ".frame:has(.change) #time .result");
    await page.keyboard.press("Escape");
    await viewer.call("restore", { at: null, compare: null });
    await assert.rejects(viewer.call("restore", { focus: "ordrs" }));
    await check("unknown", ".dialog .row");
    await press("Start screen");
    await check("start", ".saved .row");
    for (const path of colorScheme === "light"
      ? ["embed?focus=dim_date", "examples/incident.html", "examples/react.html"]
      : []) {
      await page.goto(`${demo.url}/${path}`);
      await check(path, ".counts b");
    }
    assert.deepEqual(found, []);
    await viewer.close();
  });

test("a whole investigation by keyboard: find, follow to the cause, inspect, refocus, list and export", async () => {
  const viewer = await open("");
  const { page } = viewer;
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key).then(() => viewer.settled());
    return page.locator("[aria-live].unseen").textContent();
  };
  const tabTo = async (name) => {
    const focused = () => page.evaluate(() => document.activeElement.shadowRoot?.activeElement?.textContent);
    for (let tabs = 0; (await focused()) !== name; tabs++) {
      assert.ok(tabs < 60, `Tab never reaches ${name}`);
      await page.keyboard.press("Tab");
    }
  };
  await page.getByRole("heading", { name: "Failing" }).waitFor();
  await page.keyboard.type("marts.ordrs");
  await page.keyboard.press("Enter");
  await page.waitForURL(/focus=.*marts.orders$/);
  await viewer.call("restore", { up: 1 });
  assert.match(await press("Home"), /^analytics.marts.orders, failing, 4 upstream/);

  let spoken = await press("ArrowLeft");
  for (let tries = 0; !/warning/.test(spoken) && tries < 4; tries++) spoken = await press("ArrowDown");
  assert.match(spoken, /int_order_lines_history, warning, 0 upstream, \d more not shown/);
  spoken = await press("ArrowLeft", "ArrowLeft");
  for (let tries = 0; !/stg_order_lines/.test(spoken) && tries < 4; tries++) spoken = await press("ArrowUp");
  assert.match(await press("[", "ArrowLeft"), /^raw.shop.order_lines, failing/);
  const [x, y] = centre(await viewer.card("raw.shop.order_lines"));
  assert.ok(x > 0 && x < 1280 && y > 0 && y < 800);

  await press("Enter");
  await page
    .getByRole("complementary")
    .getByText(/^Failed/)
    .waitFor();
  await press("Escape", "Shift+Enter", "l");
  await page.getByRole("button", { name: "order_lines", exact: true }).waitFor();
  await tabTo("Status");
  await press("Enter");
  assert.match(await page.getByRole("row").nth(1).textContent(), /failing/);
  await press("l");
  await tabTo("Share");
  await press("Enter");
  await tabTo("CSV");
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
  assert.equal(download.suggestedFilename(), "lineage-raw.shop.order_lines.csv");
  await viewer.close();
});

test("a screen reader gets the table while the picture is on show", async () => {
  const viewer = await open("?focus=analytics.marts.orders&up=1&down=0");
  await viewer.page.getByRole("table", { name: "5 assets" }).waitFor({ state: "attached" });
  assert.deepEqual((await viewer.page.getByRole("rowheader").allTextContents()).sort(), await viewer.names());
  await viewer.close();
});

test("two fingers pan on a trackpad and pinch on a screen, and a wheel's notch zooms", async () => {
  const viewer = await open("?focus=analytics.marts.orders", { hasTouch: true });
  const state = async () => [centre(await viewer.card("analytics.marts.orders")), (await viewer.counters()).zoom];
  const [, zoom] = await state();
  await viewer.page.mouse.move(300, 600);
  await viewer.page.mouse.wheel(-10, 40);
  assert.deepEqual(await state(), [[650, 360], zoom]);
  await viewer.page.waitForTimeout(200);
  await viewer.page.mouse.wheel(0, -100);
  const [, wheeled] = await state();
  assert.ok(wheeled > zoom * 1.1);

  const session = await viewer.page.context().newCDPSession(viewer.page);
  const fingers = (gap) => [-gap, gap].map((offset) => ({ x: 640 + offset, y: 680 }));
  for (const [type, touchPoints] of [
    ["touchStart", fingers(50)],
    ["touchMove", fingers(75)],
    ["touchMove", fingers(100)],
    ["touchEnd", []],
  ])
    await session.send("Input.dispatchTouchEvent", { type, touchPoints });
  assert.ok(Math.abs((await state())[1] / wheeled - 2) < 0.05);
  await viewer.close();
});
