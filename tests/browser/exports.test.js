// Exports, each read back by something that is not Watershed where there is such a thing.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { PNG } from "pngjs";
import { launch } from "../support/chromium.js";
import { serve, watershed } from "../support/companion.js";
import { AWKWARD, ESTATE, times } from "../support/fixtures.js";
import { site } from "../support/host.js";
import { rowsOf } from "../support/sheet.js";
import { Viewer } from "../support/viewer.js";

const NAMES = [
  AWKWARD,
  `=HYPERLINK("http://x","y")`,
  "@SUM(1)",
  `it's "quoted", twice""`,
  "</script><!-- ]]> &amp;",
  "a/b:c//d%2F%",
  "tag:pii+2 *_[x]_* `code` $$x$$ #35; fa:fa-car",
  "顧客注文 طلبات заказы 📦",
  "%%{init: {}}%% --> end.",
];
const folder = mkdtempSync(join(tmpdir(), "watershed-"));
let browser;
before(async () => (browser = await launch("webgpu")));
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));
const open = (url, options) => Viewer.open(browser, url, { reducedMotion: "reduce", ...options });

/** From disk, where any request to a server is a failure. */
async function openFile(html) {
  writeFileSync(join(folder, "export.html"), html);
  const offline = (page) => page.route(/^https?:/, (route) => assert.fail(route.request().url()));
  return open(pathToFileURL(join(folder, "export.html")).href, { before: offline });
}

const readSvg = (page, svg) =>
  page.evaluate((svg) => {
    const image = new DOMParser().parseFromString(svg, "image/svg+xml");
    const all = (selector, read) => [...image.querySelectorAll(selector)].map(read);
    return {
      names: all("[data-id] > title", (it) => it.textContent),
      edges: all("[data-from]", (it) => `${it.dataset.from}>${it.dataset.to}`),
      caption: all("#caption text", (it) => it.textContent).join("\n"),
      size: ["width", "height"].map((side) => Number(image.documentElement.getAttribute(side))),
    };
  }, svg);

test("awkward names pass unchanged, and as text, through link, selector, filter, panel, list and every export", async () => {
  const estate = await serve({ edges: NAMES.map((name) => ["hub", name]) });
  const [viewer, all] = [await open(`${estate.url}/?focus=hub`), ["hub", ...NAMES].sort()];
  for (const name of NAMES) {
    const [{ id }, quoted] = [await viewer.card(name), `"${name.replaceAll('"', '""')}"`];
    await viewer.page.getByRole("searchbox").fill(`1+${quoted}`);
    await viewer.page.keyboard.press("Enter");
    assert.deepEqual(await viewer.names(), ["hub", name].sort());
    await viewer.call("restore", { focus: id, selected: id, hide: [quoted] });
    await viewer.call("collapse", id, "upstream");
    const saved = await viewer.call("save");
    await viewer.page.reload();
    await viewer.page.getByRole("complementary").getByText(id, { exact: true }).first().waitFor();
    assert.deepEqual([await viewer.names(), await viewer.call("save")], [[name], saved]);
    await viewer.call("restore", { focus: "hub", hide: null });
  }
  assert.deepEqual((await viewer.page.getByRole("rowheader").allTextContents()).sort(), all);

  const unguarded = (cell) => cell.replace(/^'(?=[=@])/, "");
  const rows = rowsOf(await viewer.exported("csv"));
  assert.ok(rows.flatMap(Object.values).every((cell) => !/^[=+\-@]/.test(cell)));
  assert.deepEqual(rows.map(({ name }) => unguarded(name)).sort(), all);
  assert.deepEqual(
    JSON.parse(await viewer.exported("json"))
      .assets.map(({ name }) => name)
      .sort(),
    all,
  );
  assert.deepEqual((await readSvg(viewer.page, await viewer.exported("svg"))).names.sort(), all);

  const page = await browser.newPage();
  await page.goto((await site({ "/": "<!doctype html><p></p>" })).url);
  await page.addScriptTag({ path: fileURLToPath(import.meta.resolve("mermaid/dist/mermaid.min.js")) });
  const drawn = await page.evaluate(
    async (text) => {
      document.body.innerHTML = (await window.mermaid.render("chart", text)).svg;
      return [...document.querySelectorAll(".node:not(.caption)")].map((node) => node.textContent);
    },
    await viewer.exported("mermaid"),
  );
  // It wraps long labels at their spaces.
  const unspaced = (names) => names.map((name) => name.replaceAll(" ", "")).sort();
  assert.deepEqual(unspaced(drawn), unspaced(all));

  const file = await openFile(await viewer.exported("html"));
  assert.deepEqual(await file.names(), all);
  for (const it of [page, viewer.page, file.page]) assert.equal(await it.evaluate(() => window.ran), undefined);
  await Promise.all([page.close(), file.close(), viewer.close(), estate.stop()]);
});

test("zoomed into a corner, the SVG has every card and edge, and the PNG is all of it", async () => {
  const edges = times(300, (at) =>
    [1 + (at % 7), 9 + ((at * 13) % 31)].map((step) => [`n${at}`, `n${(at + step) % 300}`]),
  ).flat();
  const estate = await serve({ edges });
  const viewer = await open(`${estate.url}/?select=*&fold=off&camera=0,0,3,1,n0`);
  const { names, edges: drawn, caption, size } = await readSvg(viewer.page, await viewer.exported("svg"));
  assert.deepEqual([names.length, drawn.sort()], [300, edges.map((ends) => ends.join(">")).sort()]);
  assert.match(caption, /As of \d{4}-\S+Z · Complete\n300 assets · 600 edges/);

  const written = () => {
    const { fillText } = OffscreenCanvasRenderingContext2D.prototype;
    OffscreenCanvasRenderingContext2D.prototype.fillText = function (...args) {
      (window.written ??= []).push(args[0]);
      fillText.apply(this, args);
    };
  };
  await viewer.page.evaluate(written);
  await viewer.page.getByRole("button", { name: "Share" }).click();
  const [download] = await Promise.all([
    viewer.page.waitForEvent("download"),
    viewer.page.getByRole("button", { name: "PNG" }).click(),
  ]);
  const [png, lines] = [
    PNG.sync.read(readFileSync(await download.path())),
    await viewer.page.evaluate(() => window.written),
  ];
  const scale = png.width / size[0];
  assert.equal(download.suggestedFilename(), "lineage.png");
  assert.ok(png.height >= size[1] * scale - 1 && png.data.some((byte, at) => at > png.data.length * 0.9 && byte < 200));
  assert.match(lines.join("\n"), new RegExp(`Complete\nScaled down to ${Math.round(scale * 100)}%`));
  await Promise.all([viewer.close(), estate.stop()]);
});

test("a capped answer is refused in every format, and as partial carries the label", async () => {
  const estate = await serve({ edges: times(10_001, (at) => ["hub", `n${at}`]) });
  const viewer = await open(`${estate.url}/?focus=hub`);
  for (const format of ["svg", "png", "csv", "json", "mermaid", "html"])
    await assert.rejects(viewer.exported(format), /incomplete.*Downstream was cut at 10000 assets/);
  for (const format of ["svg", "csv", "mermaid", "html"])
    assert.match(await viewer.exported(format, { partial: true }), /PARTIAL EXPORT/);
  await viewer.page.getByRole("button", { name: "Share" }).click();
  await viewer.page.getByRole("button", { name: "JSON" }).click();
  const [download] = await Promise.all([
    viewer.page.waitForEvent("download"),
    viewer.page.getByRole("button", { name: "Export it as partial" }).click(),
  ]);
  const { partial, gaps } = JSON.parse(readFileSync(await download.path()));
  assert.deepEqual([partial, gaps[0].reason], [true, "capped"]);
  await Promise.all([viewer.close(), estate.stop()]);
});

test("an HTML export opens from disk on the same picture, searches, expands as far as it holds, and exports again", async () => {
  const estate = await serve(ESTATE);
  const viewer = await open(`${estate.url}/?focus=revenue&up=1`);
  await viewer.drag([640, 700], [120, -40]);
  assert.ok(!(await viewer.exported("html")).split('"data":')[1].includes("stg_"));
  const file = await openFile(await viewer.exported("html", { margin: 1 }));
  assert.deepEqual(await file.picture(), await viewer.picture());
  await file.clickHandle("orders", "upstream");
  assert.deepEqual([(await file.names()).length, (await file.inspect()).gaps], [5, []]);
  await file.clickHandle("stg_orders", "upstream");
  await file.page.getByText(/goes on past the 5 assets/).waitFor();
  await file.page.goBack();
  assert.equal(rowsOf(await file.exported("csv")).length, 5);
  await file.page.getByRole("searchbox").fill("board");
  await file.page.keyboard.press("Enter");
  await file.page.getByRole("button", { name: "board_pack", exact: true }).waitFor();
  await Promise.all([file.close(), viewer.close(), estate.stop()]);
});

test("the command line's HTML runs from a static host, on WebGL2 too", async () => {
  const shop = fileURLToPath(new URL("../../examples/dbt/shop", import.meta.url));
  const host = await site({
    "/": watershed("query", "config.materialized:table+1", "--from", shop, "--format", "html"),
  });
  const plain = await launch("webgl2");
  const viewer = await Viewer.open(plain, host.url);
  const { assets } = JSON.parse(watershed("query", "config.materialized:table+1", "--from", shop, "--format", "json"));
  assert.deepEqual(
    [await viewer.names(), (await viewer.inspect()).backend],
    [assets.map(({ name }) => name).sort(), "webgl2"],
  );
  await viewer.close();
  await plain.close();
});
