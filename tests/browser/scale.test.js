// Hubs, long chains and large estates.
import assert from "node:assert/strict";
import { once } from "node:events";
import { after, before, test } from "node:test";
import { launch } from "../support/chromium.js";
import { companion, serve } from "../support/companion.js";
import { COLOURS, run, times } from "../support/fixtures.js";
import { centre, Viewer } from "../support/viewer.js";

let browser, demo;
before(async () => ([browser, demo] = await Promise.all([launch("webgpu"), companion("demo", "--assets", "5000")])));
after(() => Promise.all([browser.close(), demo.stop()]));
const open = (url, options) => Viewer.open(browser, url, { reducedMotion: "reduce", ...options });

// Each of these has frozen another viewer: dbt-core#3869, and Dagster#20634.
const FREEZERS = {
  "15 ancestors and 95 descendants": async () => {
    const ancestors = times(15, (at) => [`up_${at}`, at < 3 ? "model" : `up_${at % 3}`]);
    const descendants = times(95, (at) => [at < 9 ? "model" : `down_${at % 9}`, `down_${at}`]);
    return [await serve({ edges: [...ancestors, ...descendants] }), "focus=model&fold=off", "model", 111];
  },
  "a chain of 500": async () => [
    await serve({ edges: times(499, (at) => [`n${at}`, `n${at + 1}`]) }),
    "focus=n250&up=500&down=500",
    "n250",
    500,
  ],
  "an estate of 5,000": async () => [
    { url: demo.url, stop() {} },
    "focus=analytics.marts.orders",
    "analytics.marts.orders",
  ],
};

for (const [name, start] of Object.entries(FREEZERS)) {
  test(`${name} opens on a legible focus that takes a click`, async () => {
    const [server, query, focus, cards] = await start();
    const viewer = await open(`${server.url}/?${query}`);
    const [card, counters] = [await viewer.card(focus), await viewer.counters()];
    assert.deepEqual([centre(card), counters.zoom >= 0.8, counters.cards], [[640, 400], true, cards ?? counters.cards]);
    assert.ok((await viewer.pixels()).count(card, COLOURS.text, 90) > 20);
    await viewer.click(focus);
    await viewer.page.getByRole("heading", { name: card.label, exact: true }).waitFor();
    await viewer.close();
    await server.stop();
  });
}

/** The worker's layout hangs or throws, for a view of the whole estate. */
const sabotage = (fault) => (page) =>
  page.route("**/worker.js*", async (route) => {
    const trap = `const { arrange } = wasm_bindgen.Composer.prototype;
      wasm_bindgen.Composer.prototype.arrange = function (state) {
        if (state.includes("*".charCodeAt(0))) ${fault};
        arrange.call(this, state);
      };`;
    await route.fulfill({ contentType: "text/javascript", body: (await (await route.fetch()).text()) + trap });
  });

test("a slow layout says so, and a newer view takes its place", async () => {
  const viewer = await open(demo.url, { before: sabotage(`for (console.log("stuck"); ; )`) });
  const [stuck, ended] = [once(viewer.page, "console"), once(viewer.page.workers()[0], "close")];
  await viewer.page.getByRole("button", { name: "Show the whole estate" }).click();
  await Promise.all([stuck, viewer.page.getByText("Loading lineage…").waitFor()]);
  await viewer.call("restore", { focus: "analytics.marts.orders", up: 0, down: 0 });
  assert.deepEqual(await viewer.names(), ["analytics.marts.orders"]);
  await ended;
  await viewer.close();
});

test("a layout that fails says so", async () => {
  const viewer = await open(`${demo.url}/?select=*`, { before: sabotage(`throw new RangeError("out of memory")`) });
  assert.match(await viewer.page.getByRole("alert").textContent(), /The worker failed: out of memory/);
  await viewer.close();
});

// OpenMetadata#12433 and DataHub#6756.
for (const consumers of [300, 4_000]) {
  test(`a hub with ${consumers} consumers shows its totals and the failing one, and the rest can be searched`, async () => {
    const healthy = times(consumers - 1, (at) => run(`consumer_${at}`, "COMPLETE", ["hub"]));
    const server = await serve([...healthy, run("zz_last", "FAIL", ["hub"])]);
    const viewer = await open(`${server.url}/?focus=hub`);
    const [total, folded] = [consumers, consumers - 8].map((count) => count.toLocaleString("en"));
    await viewer.page.getByText(`9 of ${(consumers + 1).toLocaleString("en")} assets`).waitFor();
    assert.ok((await viewer.pixels()).count(await viewer.card("zz_last"), COLOURS.red, 50) > 20);

    const overflow = await viewer.card(`${folded} more downstream`);
    await viewer.page.mouse.click(overflow.x + overflow.width - 16, centre(overflow)[1]);
    const panel = viewer.page.getByRole("complementary", { name: "Folded assets" });
    await panel.getByText(`8 of ${total} shown`).waitFor();
    assert.deepEqual(
      await panel.getByRole("button", { pressed: false }).and(panel.locator(".chip")).allTextContents(),
      [`${folded} healthy`, `${folded} jobs`],
    );
    await panel.getByRole("searchbox").fill("SUMER_277");
    await panel.getByRole("button", { name: "consumer_277 healthy" }).click();
    await panel.getByText(`9 of ${total} shown`).waitFor();
    const revealed = await viewer.card("consumer_277");
    assert.ok(revealed.x > 0 && revealed.x + revealed.width < (await panel.boundingBox()).x, "it is in sight");
    await viewer.close();
    await server.stop();
  });
}

test("a fold says how much of it a cap has cut", async () => {
  const star = await serve({ edges: times(10_050, (at) => ["hub", `leaf_${at}`]) });
  const viewer = await open(`${star.url}/?focus=hub&selected=more:downstream:hub`);
  await viewer.page.getByText("Incomplete. Downstream was cut at 10000 assets").waitFor();
  await viewer.page.getByText("50 more were cut from the answer").waitFor();
  await viewer.card("10,042 more downstream");
  await viewer.close();
  await star.stop();
});

test("the minimap moves the camera", async () => {
  const viewer = await open(`${demo.url}/?focus=analytics.core.dim_date&fold=off`);
  const minimap = { x: 1100, y: 632, width: 168, height: 112 };
  assert.ok((await viewer.pixels()).count(minimap, COLOURS.accent, 10) > 10, "its window shows");
  await viewer.page.mouse.click(minimap.x + 84, minimap.y + 8);
  const top = Math.min(...(await viewer.inspect()).cards.map((card) => card.y));
  assert.ok(top >= 400 && top < 600, `the top is at ${top}`);
  await viewer.call("fit");
  assert.equal((await viewer.pixels()).count(minimap, COLOURS.accent, 10), 0, "with all in sight it goes");
  await viewer.close();
});

test("after a pan that builds new geometry, labels and outlines are the same pixels", async () => {
  const viewer = await open(`${demo.url}/?select=*&group=platform,schema`);
  await viewer.page.mouse.move(640, 400);
  for (const notches of [-700, -1_300]) {
    await viewer.page.mouse.wheel(0, notches);
    await viewer.page.waitForTimeout(400);
    const text = async (y) => {
      await viewer.page.mouse.move(0, 0);
      const pixels = (await viewer.pixels()).within({ x: 0, y, width: 1080, height: 200 });
      return pixels.flatMap((pixel, at) => (pixel.every((channel) => channel < 90) ? [at] : []));
    };
    const { groups } = await viewer.inspect();
    const titled = groups.filter((group) => group.height > 40 && group.x > 0 && group.x < 900).at(0);
    await viewer.drag([640, 400], [0, Math.round(560 - titled.y)]);
    const [before, { geometryBuilds }] = [await text(520), await viewer.counters()];
    await viewer.drag([20, 100], [0, 500]);
    await viewer.drag([20, 700], [0, -600]);
    await viewer.drag([20, 700], [0, -340]);
    assert.ok(before.length > 20 && (await viewer.counters()).geometryBuilds > geometryBuilds);
    assert.deepEqual(await text(80), before);
  }
  await viewer.close();
});

test("a deeper view keeps its cards where they were, and Tidy moves them to a fresh layout's places", async () => {
  const url = `${demo.url}/?focus=analytics.marts.orders&up=2`;
  const [viewer, fresh] = [await Viewer.open(browser, `${url}&down=3`), await open(`${url}&down=1`)];
  const start = await viewer.inspect();
  await viewer.call("restore", { down: 1 });
  const kept = await viewer.inspect();
  const spots = ({ cards }) => cards.map((card) => `${card.id} ${card.x} ${card.y}`);
  assert.ok(kept.cards.length < start.cards.length && spots(kept).every((spot) => spots(start).includes(spot)));

  await viewer.page.getByRole("button", { name: "Tidy the layout" }).click();
  assert.deepEqual(await viewer.shape(), await fresh.shape());
  assert.ok((await viewer.counters()).frames > kept.frames + 1, "it is animated");
  await Promise.all([viewer.close(), fresh.close()]);
});

test("the answer travels beside the code, is asked for once, and the panels come after the first frame", async () => {
  const fetched = [];
  const viewer = await open(`${demo.url}/?focus=analytics.marts.orders&up=1&expand=upstream:x&context=prod`, {
    before: async (page) => {
      const answer = page.waitForRequest("**/graph?*");
      await page.route("**/viewer-webgpu_bg.wasm*", (route) => answer.then(() => route.continue()));
      page.on("request", (request) => fetched.push(new URL(request.url()).pathname));
    },
  });
  assert.equal(fetched.filter((path) => path === "/api/v1/graph").length, 1);
  assert.deepEqual(
    fetched
      .filter((path) => path !== "/api/v1/pulse")
      .slice(-2)
      .sort(),
    ["/panels.js", "/panels_bg.wasm"],
  );
  await viewer.close();
});

test("if the panels cannot be loaded, the picture is drawn under a warning", async () => {
  const viewer = await open(`${demo.url}/?focus=analytics.marts.orders`, {
    before: (page) => page.route("**/panels_bg.wasm*", (route) => route.abort()),
  });
  assert.match(await viewer.page.getByRole("alert").textContent(), /nothing here says what the picture may lack/);
  assert.ok((await viewer.counters()).frames > 0);
  await viewer.close();
});

for (const deviceScaleFactor of [1, 1.5]) {
  test(`a pan that copies the last frame gives the pixels of a whole one, at ratio ${deviceScaleFactor}`, async () => {
    const viewer = await Viewer.open(browser, `${demo.url}/?focus=analytics.marts.orders`, { deviceScaleFactor });
    await viewer.page.mouse.move(640, 400);
    await viewer.page.mouse.down();
    for (const [x, y] of [
      [610, 390],
      [570, 370],
      [575, 420],
      [660, 455],
      [700, 431],
    ]) {
      await viewer.page.mouse.move(x, y);
      await viewer.settled();
    }
    const copied = await viewer.pixels();
    // New colours are drawn whole.
    await viewer.call("setAttribute", "theme", "dark");
    await viewer.settled();
    await viewer.call("setAttribute", "theme", "light");
    const whole = await viewer.pixels();
    const differing = whole.png.data.filter((channel, at) => Math.abs(channel - copied.png.data[at]) > 24).length;
    assert.ok(differing < whole.png.data.length / 2_000, `${differing} channels differ`);
    await viewer.close();
  });
}
