// Firefox, on a display of its own, where Mesa draws WebGL2 in software.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { PNG } from "pngjs";
import puppeteer from "puppeteer-core";
import { companion } from "../support/companion.js";
import { COLOURS } from "../support/fixtures.js";
import { Pixels } from "../support/viewer.js";

test("Firefox draws the demo, and exports it", async (context) => {
  const display = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]);
  context.after(() => display.kill());
  const [[number], demo] = await Promise.all([once(display.stdout, "data"), companion("demo")]);
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: execFileSync("sh", ["-c", "command -v firefox-esr || command -v firefox"], {
      encoding: "utf8",
    }).trim(),
    headless: false,
    env: { ...process.env, DISPLAY: `:${String(number).trim()}` },
    extraPrefsFirefox: { "webgl.force-enabled": true },
    defaultViewport: { width: 1280, height: 800 },
  });
  context.after(() => Promise.all([browser.close(), demo.stop()]));
  const page = await browser.newPage();
  await page.goto(`${demo.url}/?focus=analytics.marts.orders`);
  const { error, cards, counts, picture } = await page.evaluate(async () => {
    const element = document.querySelector("watershed-lineage");
    const picture = (await element.export("png")).size;
    return { ...element.inspect(), picture, counts: element.shadowRoot.querySelector(".counts").textContent };
  });
  assert.deepEqual([error, parseInt(counts), picture > 50_000], [null, cards.length, true]);
  const pixels = new Pixels(PNG.sync.read(Buffer.from(await page.screenshot())), 1280);
  const focus = cards.find((card) => card.name === "analytics.marts.orders");
  assert.ok([COLOURS.red, COLOURS.accent, COLOURS.text].every((colour) => pixels.count(focus, colour, 50) > 10));
});
