// What reaches the screen, on both back ends.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { BACKENDS, launch } from "../support/chromium.js";
import { companion, serve } from "../support/companion.js";
import { COLOURS, SHOP } from "../support/fixtures.js";
import { centre, Viewer } from "../support/viewer.js";

const near = (actual, expected, slack = 0.01) =>
  assert.ok(Math.abs(actual - expected) <= slack, `${actual} is not ${expected}`);
const textOf = (card) => ({
  x: card.x + card.width * 0.19,
  y: card.y + 4,
  width: card.width * 0.7,
  height: card.height - 8,
});
const blankOf = (card) => [card.x + card.width - 16, card.y + 7];
/** The middle of the gutter to the right of a card, at any height. */
const gutterAfter = (card) => ({ x: card.x + card.width * 1.22, y: 80, width: 2, height: 640 });
const EMPTY_SPOT = [640, 700];

for (const backend of BACKENDS) {
  describe(backend, () => {
    let browser, shop;
    before(async () => ([browser, shop] = await Promise.all([launch(backend), serve(SHOP)])));
    after(() => Promise.all([browser.close(), shop.stop()]));
    const open = (query, options) => Viewer.open(browser, `${shop.url}/?${query}`, options);

    test("a view opens centred on its focus, with cards, text and edges where inspect() says", async () => {
      const fetched = [];
      const viewer = await open("focus=orders&up=1&down=1", {
        before: (page) => page.on("request", (it) => fetched.push(it.url())),
      });
      const [inspection, pixels, orders] = [await viewer.inspect(), await viewer.pixels(), await viewer.card("orders")];
      assert.equal(inspection.backend, backend);
      assert.equal(
        fetched.some((url) => url.includes("viewer-webgl")),
        backend === "webgl2",
      );
      assert.deepEqual(await viewer.names(), ["orders", "revenue", "stg_orders", "stg_payments"]);
      assert.deepEqual(centre(orders), [640, 400]);
      for (const card of inspection.cards) {
        assert.deepEqual(pixels.at(...blankOf(card)), COLOURS.surface, card.name);
        assert.ok(pixels.count(textOf(card), COLOURS.text, 60) > 20, `${card.name} has no text`);
      }
      assert.deepEqual(pixels.at(...EMPTY_SPOT), COLOURS.canvas);
      assert.deepEqual(pixels.at(640, orders.y), COLOURS.accent);
      assert.ok(pixels.count(gutterAfter(orders), COLOURS.edge, 40) >= 2);
      await viewer.close();
    });

    test("dragging pans, without new geometry, and an idle view draws nothing", async () => {
      const viewer = await open("focus=orders&up=1&down=1");
      const [start, orders] = [await viewer.inspect(), await viewer.card("orders")];
      await viewer.drag(EMPTY_SPOT, [-90, -120]);
      const [moved, pixels, end] = [await viewer.card("orders"), await viewer.pixels(), await viewer.inspect()];
      near(moved.x, orders.x - 90);
      near(moved.y, orders.y - 120);
      assert.deepEqual(pixels.at(...blankOf(moved)), COLOURS.surface);
      assert.deepEqual(pixels.at(...blankOf(orders)), COLOURS.canvas);
      assert.equal(end.geometryBuilds, start.geometryBuilds);
      await viewer.page.waitForTimeout(300);
      assert.equal((await viewer.inspect()).frames, end.frames);
      await viewer.close();
    });

    test("the wheel zooms about the pointer, far out cards become blocks, and fit brings all back", async () => {
      const viewer = await open("focus=orders");
      const wheel = async (by) => {
        const { zoom } = await viewer.inspect();
        await viewer.page.mouse.wheel(0, by);
        await viewer.page.waitForFunction(
          (old) => document.querySelector("watershed-lineage").inspect().zoom !== old,
          zoom,
        );
        return viewer.card("revenue");
      };
      const revenue = await viewer.card("revenue");
      const pointer = [Math.round(revenue.x), Math.round(revenue.y)];
      await viewer.page.mouse.move(...pointer);
      const large = await wheel(-250);
      near(large.width / revenue.width, Math.exp(0.5));
      near(large.x, revenue.x, 1);
      await viewer.page.mouse.move(...EMPTY_SPOT);
      assert.deepEqual((await viewer.pixels()).at(...blankOf(large)), COLOURS.surface);

      const small = await wheel(2000);
      const pixels = await viewer.pixels();
      assert.ok(
        small.height < 24 &&
          pixels.count(small, COLOURS.blue, 80) > 50 &&
          pixels.count(small, COLOURS.surface, 2) === 0,
      );

      await viewer.page.getByRole("button", { name: "Fit to screen" }).click();
      const { cards } = await viewer.inspect();
      near(Math.min(...cards.map((card) => card.x)), 48, 1);
      near(Math.max(...cards.map((card) => card.x + card.width)), 1280 - 48, 1);
      await viewer.close();
    });

    test("hover and selection light the whole path, move nothing and build no geometry", async () => {
      const viewer = await open("select=*");
      const start = await viewer.inspect();
      const [source, sibling, last] = await Promise.all(
        ["raw_orders", "raw_payments", "revenue"].map((it) => viewer.card(it)),
      );
      const lit = (pixels) =>
        [source, sibling, last].map((card) => {
          const port = { x: card.x + card.width + 8, y: centre(card)[1] - 3, width: 4, height: 6 };
          return pixels.count(port, COLOURS.accent, 70) > 0;
        });
      const plain = await viewer.pixels();
      assert.deepEqual(lit(plain), [false, false, false]);

      await viewer.page.mouse.move(...centre(await viewer.card("stg_orders")));
      assert.deepEqual(lit(await viewer.pixels()), [true, false, true]);

      await viewer.click("stg_orders");
      await viewer.page.getByRole("heading", { name: "stg_orders" }).waitFor();
      const selected = await viewer.pixels();
      assert.deepEqual(lit(selected).slice(0, 2), [true, false]);
      assert.ok(
        plain.count(textOf(sibling), COLOURS.text, 80) > 0 && selected.count(textOf(sibling), COLOURS.text, 80) === 0,
      );
      const end = await viewer.inspect();
      assert.deepEqual([end.cards, end.geometryBuilds], [start.cards, start.geometryBuilds]);
      await viewer.close();
    });

    test("a handle expands and collapses, and its card holds still", async () => {
      const viewer = await open("focus=orders&up=1&down=0");
      const [start, clicked] = [await viewer.inspect(), await viewer.card("stg_orders")];
      assert.deepEqual(clicked.unshown, { upstream: 1, downstream: 0 });
      await viewer.clickHandle("stg_orders", "upstream");
      const added = await viewer.card("raw_orders");
      assert.deepEqual(centre(await viewer.card("stg_orders")), centre(clicked));
      assert.ok(added.x + added.width < clicked.x);
      assert.deepEqual((await viewer.pixels()).at(...blankOf(added)), COLOURS.surface);

      await viewer.clickHandle("stg_orders", "upstream");
      assert.deepEqual((await viewer.inspect()).cards, start.cards);
      assert.deepEqual((await viewer.pixels()).at(...blankOf(added)), COLOURS.canvas);
      await viewer.close();
    });

    test("draw calls are the same at 500 and 50,000 cards", async () => {
      const calls = [];
      for (const assets of [500, 50_000]) {
        const demo = await companion("demo", "--assets", String(assets));
        const viewer = await Viewer.open(browser, `${demo.url}/?select=*&fold=off`, {
          before: (page) => page.addInitScript(countDraws),
        });
        const opened = await viewer.counters();
        assert.equal(opened.cards, assets);
        await viewer.page.evaluate(() => (window.draws = 0));
        await viewer.drag([640, 400], [20, 0]);
        const { drawCalls, frames } = await viewer.counters();
        // On WebGL2, wgpu may present a frame with one draw of its own.
        const counted = (await viewer.page.evaluate(() => window.draws)) / (frames - opened.frames);
        assert.ok(
          counted === drawCalls || (backend === "webgl2" && counted === drawCalls + 1),
          `${counted} draws reached the browser`,
        );
        assert.ok((await viewer.pixels()).count({ x: 40, y: 80, width: 1200, height: 640 }, COLOURS.green, 50) > 2_000);
        calls.push(counted);
        await viewer.close();
        await demo.stop();
      }
      assert.ok(calls[0] === calls[1] && calls[0] <= 8, `${calls}`);
    });

    test("after the device is lost, the same picture comes back", async () => {
      const viewer = await open("focus=orders", { before: (page) => page.addInitScript(keepDevice) });
      const [picture, { frames }] = [await viewer.pixels(), await viewer.inspect()];
      await viewer.page.evaluate(() => {
        const canvas = document.querySelector("watershed-lineage").shadowRoot.querySelector("canvas");
        if (window.device) window.device.destroy();
        else canvas.getContext("webgl2").getExtension("WEBGL_lose_context").loseContext();
      });
      await viewer.page.waitForFunction(
        (old) => document.querySelector("watershed-lineage").inspect().frames > old,
        frames,
      );
      assert.ok((await viewer.pixels()).png.data.equals(picture.png.data));
      await viewer.close();
    });

    for (const ratio of [1.5, 2]) {
      test(`borders and text are sharp at pixel ratio ${ratio}`, async () => {
        const viewer = await open("focus=orders&up=1&down=1", { deviceScaleFactor: ratio });
        const [card, pixels] = [await viewer.card("revenue"), await viewer.pixels()];
        const across = pixels.within({ x: centre(card)[0], y: card.y - 1, width: 1, height: 6 });
        const is = (colour) => across.filter((pixel) => String(pixel) === String(colour)).length;
        assert.equal(is(COLOURS.border), 4, "two device pixels thick, with none blended");
        const [solid, inked] = [30, 190].map((tolerance) => pixels.count(textOf(card), COLOURS.text, tolerance));
        assert.ok(solid / inked > 0.25, `${solid} of ${inked} text pixels are solid`);
        await viewer.close();
      });
    }

    test("names in any script are drawn, and emoji keep their colour", async () => {
      const names = ["注文履歴", "客户名单", "طلبات العملاء", "заказы 🎉", "🍊🍊🍊"];
      const scripts = await serve({ edges: names.map((name) => ["hub", name]) });
      const viewer = await Viewer.open(browser, `${scripts.url}/?focus=hub`);
      const pixels = await viewer.pixels();
      const texts = await Promise.all(names.map(async (name) => textOf(await viewer.card(name))));
      assert.ok(texts.slice(0, 4).every((text) => pixels.count(text, COLOURS.text, 90) > 30));
      assert.notDeepEqual(pixels.within(texts[0]), pixels.within(texts[1]), "missing glyphs would all look alike");
      assert.ok(pixels.count(texts[4], [255, 152, 0], 50) > 60);
      await viewer.close();
      await scripts.stop();
    });

    test("the canvas follows the colour scheme", async () => {
      const viewer = await open("focus=orders", { colorScheme: "dark" });
      assert.deepEqual((await viewer.pixels()).at(...EMPTY_SPOT), COLOURS.darkCanvas);
      await viewer.page.evaluate(() => document.querySelector("watershed-lineage").setAttribute("theme", "light"));
      assert.deepEqual((await viewer.pixels()).at(...EMPTY_SPOT), COLOURS.canvas);
      await viewer.close();
    });
  });
}

test("with neither back end, the page says so", async () => {
  const [browser, shop] = await Promise.all([launch("none"), serve(SHOP)]);
  const viewer = await Viewer.open(browser, `${shop.url}/?focus=orders`);
  assert.match(await viewer.page.getByRole("alert").textContent(), /neither WebGPU nor WebGL2/);
  await Promise.all([browser.close(), shop.stop()]);
});

function countDraws() {
  window.draws = 0;
  for (const { prototype } of [GPURenderPassEncoder, WebGL2RenderingContext]) {
    for (const name of Object.getOwnPropertyNames(prototype).filter((name) => /^draw(?!ing|Buffer)/.test(name))) {
      const draw = prototype[name];
      prototype[name] = function (...args) {
        window.draws++;
        return draw.apply(this, args);
      };
    }
  }
}

function keepDevice() {
  const request = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = async function (...args) {
    return (window.device = await request.apply(this, args));
  };
}
