// The npm package, as a new project gets it.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { launch } from "../support/chromium.js";
import { BINARY, freePort } from "../support/companion.js";
import { COLOURS, SHOP } from "../support/fixtures.js";
import { Viewer } from "../support/viewer.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FILES = {
  "package.json": JSON.stringify({ type: "module", private: true }),
  "index.html": `<!doctype html><script type="module" src="/main.ts"></script><watershed-lineage style="height: 600px"></watershed-lineage>`,
  "main.ts": `import "watershed-lineage";
    import type { SavedView } from "watershed-lineage";
    const element = document.querySelector("watershed-lineage")!;
    element.data = ${JSON.stringify(SHOP)};
    element.focus = "orders";
    element.addEventListener("watershed-change", ({ detail }) => (document.title = (detail satisfies SavedView).focus ?? ""));
    // @ts-expect-error
    export const wrong = () => element.expand("orders", "sideways");`,
};

test("the tarball, installed in a fresh Vite project, checks its types and draws, in development and when built", async (context) => {
  const [folder, browser] = [mkdtempSync(join(tmpdir(), "watershed-")), await launch("webgpu")];
  context.after(() => browser.close().then(() => rmSync(folder, { recursive: true })));
  const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, stdio: ["ignore", "ignore", "inherit"] });
  run(ROOT, "cargo", "xtask", "npm", BINARY);
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text);
  const tarball = join(ROOT, "target/npm", readdirSync(join(ROOT, "target/npm")).sort().at(-1));
  run(folder, "npm", "install", "--no-audit", "--no-fund", "vite@6", tarball);
  run(
    folder,
    join(ROOT, "node_modules/.bin/tsc"),
    "--strict",
    "--noEmit",
    "--target",
    "es2022",
    "--module",
    "preserve",
    "main.ts",
  );

  const vite = join(folder, "node_modules/.bin/vite");
  run(folder, vite, "build", "--logLevel", "error");
  for (const mode of ["preview", "dev"]) {
    const url = `http://127.0.0.1:${await freePort()}`;
    const server = spawn(vite, [mode, "--host", "127.0.0.1", "--port", new URL(url).port], { cwd: folder });
    context.after(() => server.kill());
    while (!(await fetch(url).catch(() => {}))) await new Promise((resolve) => setTimeout(resolve, 100));
    const viewer = await Viewer.open(browser, url);
    assert.deepEqual([(await viewer.names()).length, await viewer.page.title()], [7, "orders"]);
    assert.ok((await viewer.pixels()).count(await viewer.card("orders"), COLOURS.accent) > 100);
    await viewer.close();
  }
});
