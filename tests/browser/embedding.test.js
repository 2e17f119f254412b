// The element among a host's own things: its scrolling, keys, history, styles, frameworks and data.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { launch } from "../support/chromium.js";
import { companion, serve } from "../support/companion.js";
import { ESTATE, run, SHOP } from "../support/fixtures.js";
import { hostPage, site } from "../support/host.js";
import { centre, Viewer } from "../support/viewer.js";

let browser, host, estate;
before(async () => {
  [browser, host] = await Promise.all([launch("webgpu"), site()]);
  estate = await serve(ESTATE, "--allow-origin", host.url, "--allow-frame", host.url);
});
after(() => Promise.all([browser.close(), estate.stop()]));

const element = (attributes) => `<watershed-lineage style="height: 500px" ${attributes}></watershed-lineage>`;
function open(body, options) {
  host.files["/"] = hostPage(estate, body);
  return Viewer.open(browser, host.url, { reducedMotion: "reduce", ...options });
}

test("two viewers, one in a hidden tab, are independent and leave the host's scrolling, keys and history alone", async () => {
  const viewer = await open(`${element(`focus="orders" up="1" down="0"`)}
    <div hidden>${element(`id="second" focus="calendar" compact`)}</div><p style="height: 2000px"></p>
    <script>heard = []; addEventListener("keydown", (event) => heard.push(event.key))</script>`);
  const [{ page }, second] = [viewer, viewer.other("#second")];
  const entries = await page.evaluate(() => history.length);
  await page.evaluate(() => (document.querySelector("div").hidden = false));
  await page.waitForFunction(() => document.querySelector("#second").inspect().frames > 0);
  assert.deepEqual(centre(await second.card("calendar")), [640, 250]);

  await page.mouse.move(200, 300);
  await page.mouse.wheel(0, 120);
  await page.waitForFunction(() => scrollY === 120);
  assert.equal((await viewer.call("save")).camera, null);
  await page.evaluate(() => scrollTo(0, 0));
  await page.keyboard.press("/");
  await viewer.clickHandle("stg_orders", "upstream");
  await viewer.click("raw_orders");
  for (const key of ["ArrowDown", "x", "/", "g"]) await page.keyboard.press(key);
  assert.deepEqual(await page.evaluate(() => [window.heard, scrollY, history.length, location.search]), [
    ["/", "x"],
    0,
    entries,
    "",
  ]);
  assert.deepEqual([(await viewer.names()).length, (await second.call("save")).actions], [4, []]);

  const linked = await Viewer.open(browser, await viewer.call("link"), { viewport: { width: 1280, height: 500 } });
  assert.deepEqual(await linked.picture(), await viewer.picture());
  await linked.page.getByRole("heading", { name: "raw_orders" }).waitFor();
  await Promise.all([linked.close(), viewer.close()]);
});

test("events tell of focus, selection, changes, errors and links to the host", async () => {
  const viewer = await open(`${element(`focus="orders" link-template="/assets/{name}?of={kind}"`)}<script>
    heard = [];
    for (const kind of ["focus", "select", "navigate", "error", "change"])
      addEventListener("watershed-" + kind, (event) => {
        heard.push([kind, kind === "change" ? event.detail.focus : Object.values(event.detail).join(" ")]);
        event.preventDefault();
      });</script>`);
  await viewer.click("revenue");
  await viewer.page.getByRole("link", { name: "Open page" }).click();
  await assert.rejects(viewer.call("restore", { focus: "nothing" }));
  assert.deepEqual(await viewer.page.evaluate(() => window.heard), [
    ["change", "orders"],
    ["focus", "orders"],
    ["change", "orders"],
    ["select", "revenue"],
    ["navigate", `revenue ${host.url}/assets/revenue?of=table`],
    ["change", "nothing"],
    ["select", ""],
    ["focus", ""],
    ["error", 'no asset is named "nothing"'],
  ]);
  await viewer.page.evaluate(() => (document.querySelector("watershed-lineage").linkTemplate = "javascript:{name}"));
  await viewer.call("restore", { focus: "orders", selected: "orders" });
  await viewer.page.getByRole("heading", { name: "orders" }).waitFor();
  assert.equal(await viewer.page.getByRole("link").count(), 0);
  await viewer.close();
});

test("CSS properties colour the canvas and the panels, as they change, and the host's own rules do not reach in", async () => {
  const viewer = await open(
    `<style>body { --watershed-canvas: #ffeedd; letter-spacing: 9px } button { display: none }</style>${element(`focus="orders"`)}`,
  );
  assert.deepEqual((await viewer.pixels()).at(20, 100), [0xff, 0xee, 0xdd]);
  assert.ok((await viewer.page.getByRole("button", { name: "Share" }).boundingBox()).width < 90);
  const { frames } = await viewer.counters();
  await viewer.page.evaluate(() => document.body.style.setProperty("--watershed-surface", "#ddeeff"));
  await viewer.page.waitForFunction(
    (frames) => document.querySelector("watershed-lineage").inspect().frames > frames,
    frames,
  );
  const card = await viewer.card("revenue");
  assert.deepEqual((await viewer.pixels()).at(card.x + card.width - 20, card.y + 8), [0xdd, 0xee, 0xff]);
  await viewer.close();
});

test("Vue drives it with bindings and listeners", async () => {
  host.files["/vue.js"] = readFileSync(new URL(import.meta.resolve("vue/dist/vue.esm-browser.prod.js")));
  const viewer = await open(`<div id="app"></div><script type="module">
    import { createApp, reactive } from "/vue.js";
    window.state = reactive({ focus: "orders", hops: 1, hide: [], fold: false, picked: null });
    const app = createApp({ setup: () => ({ state }), template: \`<watershed-lineage style="height: 500px" :focus="state.focus"
      :up="state.hops" :down="state.hops" :hide="state.hide" :fold="state.fold" @watershed-select="state.picked = $event.detail.id" />\` });
    app.config.compilerOptions.isCustomElement = (tag) => tag.includes("-");
    app.mount("#app");</script>`);
  await viewer.click("revenue");
  assert.equal(await viewer.page.evaluate(() => window.state.picked), "revenue");
  await viewer.page.evaluate(
    () => void Object.assign(window.state, { focus: "revenue", hops: 3, hide: ["stg_*", "orders"] }),
  );
  assert.deepEqual(
    [await viewer.names(), (await viewer.call("save")).fold],
    [["board_pack", "raw_orders", "raw_payments", "revenue"], false],
  );
  await viewer.close();
});

test("a host without a companion hands in a plain graph, events or an answer, under the documented policy", async () => {
  const policy = `default-src 'none'; script-src ${estate.url} 'wasm-unsafe-eval'; worker-src blob:; connect-src ${estate.url}`;
  const strict = await site(
    { "/": hostPage(estate, "<watershed-lineage></watershed-lineage>").replace(/ style=".*?"/, "") },
    { "content-security-policy": policy },
  );
  const viewer = await Viewer.open(browser, strict.url, {
    before: (page) => page.route("**/api/**", (route) => route.abort()),
  });
  const hand = (data) =>
    viewer.page.evaluate((data) => void (document.querySelector("watershed-lineage").data = data), data);
  await hand(SHOP);
  assert.equal((await viewer.names()).length, 7);
  await viewer.page.getByRole("searchbox").fill("revnue");
  await viewer.page.getByRole("option", { name: "revenue" }).click();
  await viewer.call("restore", { up: 1, down: 0 });
  await viewer.call("expand", "orders", "upstream");
  assert.deepEqual(await viewer.names(), ["orders", "revenue", "stg_orders", "stg_payments"]);

  await viewer.call("restore", { select: "*" });
  await hand([run("load", "FAIL", ["a"], ["b"])]);
  assert.deepEqual(await viewer.names(), ["a", "b", "load"]);
  await hand(await (await fetch(`${estate.url}/api/v1/graph?focus=orders&up=0&down=1`)).json());
  assert.deepEqual((await viewer.card("orders")).unshown, { upstream: 2, downstream: 0 });
  await hand({ edges: 7 });
  assert.match((await viewer.inspect()).error, /^data:1:/);
  await viewer.close();
});

test("an origin that is not listed is told what it lacks", async () => {
  const other = await site({ "/": hostPage(estate, element(`focus="orders"`)) });
  const viewer = await Viewer.open(browser, other.url);
  assert.match(await viewer.page.getByRole("alert").textContent(), new RegExp(`--allow-origin ${other.url}`));
  await viewer.page.close();
});

test("a listed host frames the viewer without scripts or history, and another cannot", async () => {
  const frame = `<!doctype html><iframe src="${estate.url}/embed?focus=orders&up=0&down=0" width="700" height="400"></iframe>`;
  const [page, other] = [await browser.newPage(), await site({ "/": frame })];
  host.files["/frame"] = frame;
  await page.goto(`${host.url}/frame`);
  const entries = await page.evaluate(() => history.length);
  await page.frameLocator("iframe").getByRole("button", { name: "More hops upstream" }).click();
  await page.frameLocator("iframe").getByText("3 assets · 2 edges").waitFor();
  assert.equal(await page.evaluate(() => history.length), entries);
  await Promise.all([
    page.waitForEvent("console", (message) => /frame-ancestors/.test(message.text())),
    page.goto(other.url),
  ]);
  await page.close();
});

test("adding and removing the element 100 times leaves memory, workers and devices flat", async () => {
  const count = () => {
    Object.assign(window, { memories: [], devices: 0 });
    const [instantiate, request] = [WebAssembly.instantiate, GPUAdapter.prototype.requestDevice];
    WebAssembly.instantiate = (...args) =>
      instantiate(...args).then((it) => (window.memories.push(it.exports.memory), it));
    GPUAdapter.prototype.requestDevice = async function (...args) {
      const device = await request.apply(this, args);
      window.devices += 1;
      device.lost.then(() => (window.devices -= 1));
      return device;
    };
  };
  const viewer = await open(element(""), {
    before: (page) => page.addInitScript(count),
    viewport: { width: 400, height: 320 },
  });
  const session = await viewer.page.context().newCDPSession(viewer.page);
  const cycle = async (times) => {
    await viewer.page.evaluate(async (times) => {
      for (let at = 0; at < times; at++) {
        document.querySelector("watershed-lineage")?.remove();
        const added = Object.assign(document.createElement("watershed-lineage"), {
          focus: "calendar",
          selected: "calendar",
        });
        document.body.append(added);
        // Some go while they are still starting.
        await (at % 4 === 1 ? new Promise((resolve) => setTimeout(resolve, at % 20)) : added.settled());
      }
    }, times);
    await viewer.page.getByRole("heading", { name: "calendar" }).waitFor();
    // A device is destroyed once its work is done, which may be a moment after its element has gone.
    await viewer.page.waitForFunction(() => window.devices === 1, null, { polling: 100 });
    for (let at = 0; at < 3; at++) await session.send("HeapProfiler.collectGarbage");
    const [{ usedSize }, { nodes, jsEventListeners }] = await Promise.all(
      ["Runtime.getHeapUsage", "Memory.getDOMCounters"].map((it) => session.send(it)),
    );
    const [wasm, devices] = await viewer.page.evaluate(() => [
      window.memories.reduce((sum, it) => sum + it.buffer.byteLength, 0),
      window.devices,
    ]);
    return { heap: usedSize, wasm, nodes, listeners: jsEventListeners, devices };
  };
  const [early, late] = [await cycle(12), await cycle(100)];
  const grown = Object.fromEntries(Object.keys(early).map((key) => [key, late[key] - early[key]]));
  assert.ok(
    grown.heap < 1e6 && grown.wasm < 3e5 && grown.nodes < 50 && grown.listeners < 20 && late.devices === 1,
    JSON.stringify({ early, grown }),
  );
  await viewer.page.waitForTimeout(3_000);
  const { targetInfos } = await session.send("Target.getTargets");
  assert.equal(targetInfos.filter(({ type }) => type === "worker").length, 1);
  await viewer.close();
});

test("the demo serves the catalog, incident and React hosts, and each works", async () => {
  const demo = await companion("demo", "--assets", "500");
  const visit = (name) =>
    Viewer.open(browser, `${demo.url}/examples/${name}.html`, {
      reducedMotion: "reduce",
      viewport: { width: 1280, height: 1200 },
    });
  const catalog = await visit("catalog");
  await catalog.page.getByRole("tab", { name: "Lineage" }).click();
  await catalog.page.waitForFunction(() => document.querySelector("watershed-lineage").inspect().frames > 0);
  await catalog.click("analytics.core.dim_date");
  await catalog.page.getByRole("link", { name: "Open page" }).click();
  await catalog.page.getByRole("heading", { name: "analytics.core.dim_date", level: 1 }).waitFor();
  await catalog.close();

  const incident = await visit("incident");
  await incident.click("raw.shop.order_lines");
  assert.match((await incident.other("#effect").call("save")).focus, /raw\.shop\.order_lines$/);
  await incident.page.locator("#full[href*=order_lines]").waitFor();
  await incident.close();

  const react = await visit("react");
  await react.page.getByRole("combobox", { name: "Asset" }).selectOption("analytics.marts.order_items");
  await react.page.getByLabel("Hide jobs").check();
  await react.page.getByRole("slider").fill("0");
  await react.click("analytics.marts.order_items");
  await react.page.getByText(/^Selected: .*order_items$/).waitFor();
  assert.deepEqual([(await react.names()).length, (await react.call("save")).hide], [1, ["kind:job"]]);
  await react.close();
  await demo.stop();
});
