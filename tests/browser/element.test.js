// The element, as a host page uses it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "../support/chromium.js";
import { serve } from "../support/companion.js";
import { ESTATE } from "../support/fixtures.js";
import { centre, Viewer } from "../support/viewer.js";

let browser, estate;
before(async () => ([browser, estate] = await Promise.all([launch("webgpu"), serve(ESTATE)])));
after(() => Promise.all([browser.close(), estate.stop()]));

/** A page on another origin, which passes API requests on to the companion. */
async function openHost(body) {
  const server = createServer(async (request, response) => {
    const reply = request.url.startsWith("/api/") && (await fetch(estate.url + request.url));
    response.writeHead(reply ? reply.status : 200, { "content-type": reply ? "application/json" : "text/html" });
    response.end(
      reply
        ? await reply.text()
        : `<!doctype html><script type="module" src="${estate.url}/watershed.js"></script>${body}`,
    );
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Viewer.open(browser, `http://127.0.0.1:${server.address().port}/`, { reducedMotion: "reduce" });
}

const element = (attributes) => `<watershed-lineage src="/" ${attributes}></watershed-lineage>`;

test("from another origin, attributes open a view and keep driving it", async () => {
  const viewer = await openHost(element(`focus="orders" up="1" down="0" style="height: 500px"`));
  assert.deepEqual(await viewer.names(), ["orders", "stg_orders", "stg_payments"]);
  assert.equal(centre(await viewer.card("orders"))[1], 250);
  await viewer.page.evaluate(() => {
    const element = document.querySelector("watershed-lineage");
    element.removeAttribute("focus");
    element.setAttribute("select", "raw_*");
  });
  assert.deepEqual(await viewer.names(), ["raw_orders", "raw_payments"]);
  assert.equal(viewer.page.workers().length, 1);
  assert.match(viewer.page.workers()[0].url(), /^blob:/);
  await viewer.close();
});

test("restore, expand, collapse and save", async () => {
  const viewer = await openHost(element(""));
  await viewer.call("restore", { focus: "orders", up: 0, down: 1 });
  await viewer.call("expand", "revenue", "downstream");
  await viewer.call("expand", "orders", "upstream");
  assert.deepEqual(await viewer.names(), ["board_pack", "orders", "revenue", "stg_orders", "stg_payments"]);
  await viewer.call("collapse", "orders", "downstream");
  assert.deepEqual(await viewer.names(), ["orders", "stg_orders", "stg_payments"]);

  const [saved, inspection] = [await viewer.call("save"), await viewer.inspect()];
  assert.deepEqual([saved.version, saved.actions.length], [1, 3]);
  await viewer.call("restore", saved);
  assert.deepEqual(await viewer.inspect(), inspection);

  await assert.rejects(viewer.call("expand", "board_pack", "upstream"), /no one card is named "board_pack"/);
  await assert.rejects(viewer.call("expand", "orders", "sideways"), /sideways/);
  await assert.rejects(viewer.call("restore", { version: 2 }), /version 2/);
  await assert.rejects(viewer.call("restore", { focus: "nothing" }), /no asset is named/);
  await viewer.close();
});

test("of several quick changes, the last one wins", async () => {
  const viewer = await openHost(element(""));
  await viewer.page.evaluate(() => {
    const element = document.querySelector("watershed-lineage");
    const later = (focus, ms) =>
      new Promise((resolve) => setTimeout(resolve, ms)).then(() => element.restore({ focus, up: 0, down: 0 }));
    return Promise.all(
      [later("calendar", 0), later("nothing", 0), later("orders", 2), later("revenue", 4)].map((it) =>
        it.catch(() => {}),
      ),
    );
  });
  assert.deepEqual([await viewer.names(), (await viewer.inspect()).error], [["revenue"], null]);
  await viewer.close();
});

test("one that starts hidden is framed when shown, and one that is removed ends its worker and keeps its view", async () => {
  const viewer = await openHost(`<div hidden style="height: 600px">${element(`focus="orders"`)}</div>`);
  await viewer.page.evaluate(() => (document.querySelector("div").hidden = false));
  await viewer.page.waitForFunction(() => document.querySelector("watershed-lineage").inspect().frames > 0);
  assert.equal(centre(await viewer.card("orders"))[1], 300);

  await viewer.call("collapse", "orders", "upstream");
  const ended = once(viewer.page.workers()[0], "close");
  await viewer.page.evaluate(() => (window.removed = document.querySelector("watershed-lineage")).remove());
  await ended;
  await viewer.page.evaluate(() => document.querySelector("div").append(window.removed));
  assert.deepEqual(await viewer.names(), ["board_pack", "orders", "revenue"]);
  await viewer.close();
});

test("with its files handed in, it runs from disk and fetches none of them", async () => {
  const file = async (name) => Buffer.from(await (await fetch(`${estate.url}/${name}`)).arrayBuffer());
  const names = ["worker", "panels", "viewer-webgpu"].flatMap((name) => [`${name}.js`, `${name}_bg.wasm`]);
  const files = await Promise.all(names.map(async (name) => [name, (await file(name)).toString("base64")]));
  const folder = mkdtempSync(join(tmpdir(), "watershed-"));
  const script = `${await file("watershed.js")}
    provide(Object.fromEntries(${JSON.stringify(files)}.map(([name, text]) => [name, Uint8Array.fromBase64(text)])));`;
  const body = `<watershed-lineage src="${estate.url}" focus="orders"></watershed-lineage><script type="module">${script}</script>`;
  writeFileSync(join(folder, "page.html"), `<!doctype html><meta charset="utf-8">${body}`);

  const fetched = [];
  // The API is closed to other origins, so the test carries its replies across.
  const carry = async (route) => {
    fetched.push(new URL(route.request().url()).pathname);
    await route.fulfill({ response: await route.fetch(), headers: { "access-control-allow-origin": "*" } });
  };
  const viewer = await Viewer.open(browser, pathToFileURL(join(folder, "page.html")).href, {
    before: (page) => page.route(/^http/, carry),
  });
  assert.equal((await viewer.names()).length, 7);
  assert.deepEqual(
    fetched.filter((path) => path !== "/api/v1/pulse"),
    ["/api/v1/graph"],
  );
  await viewer.close();
  rmSync(folder, { recursive: true });
});

test("the bundle is compressed and cacheable", async () => {
  const loader = await fetch(`${estate.url}/watershed.js`);
  assert.deepEqual([loader.headers.get("content-encoding"), loader.headers.get("cache-control")], ["gzip", "no-cache"]);
  const again = await fetch(loader.url, { headers: { "if-none-match": loader.headers.get("etag") } });
  assert.equal(again.status, 304);
  const [, version] = (await loader.text()).match(/const VERSION = "(\w+)"/);
  const caching = async (query) =>
    (await fetch(`${estate.url}/worker_bg.wasm?v=${query}`, { method: "HEAD" })).headers.get("cache-control");
  assert.match(await caching(version), /immutable/);
  assert.equal(await caching("older"), "no-cache");
});
