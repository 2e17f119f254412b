// Runs the real binary, as a user would.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

process.setMaxListeners(0);

const BINARY = process.env.WATERSHED_BINARY ?? fileURLToPath(new URL("../../target/debug/watershed", import.meta.url));

/** Starts `watershed ARGS` on a free port. */
export async function companion(...args) {
  const child = spawn(BINARY, [...args, "--port", "0", "--no-open"], { stdio: ["ignore", "pipe", "inherit"] });
  // A test that fails never reaches its `stop`.
  process.once("exit", () => child.kill());
  const exited = once(child, "exit");
  const failed = exited.then(([code]) => Promise.reject(new Error(`watershed exited with ${code}`)));
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  const stop = async () => {
    child.kill();
    await exited;
  };
  return { url, stop };
}

/** Serves one JSON document: a plain graph, or OpenLineage events. */
export async function serve(content) {
  const folder = mkdtempSync(join(tmpdir(), "watershed-"));
  writeFileSync(join(folder, "lineage.json"), JSON.stringify(content));
  const { url, stop } = await companion("serve", join(folder, "lineage.json"));
  return { url, stop: () => stop().then(() => rmSync(folder, { recursive: true })) };
}
