// Runs the real binary, as a user would.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

process.setMaxListeners(0);

export const BINARY =
  process.env.WATERSHED_BINARY ?? fileURLToPath(new URL("../../target/debug/watershed", import.meta.url));

/** Starts `watershed ARGS` on a free port, unless they give one. */
export async function companion(...args) {
  const port = args.includes("--port") ? [] : ["--port", "0"];
  const child = spawn(BINARY, [...args, ...port, "--no-open"], { stdio: ["ignore", "pipe", "inherit"] });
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

/** Runs `watershed ARGS` to its end, and gives what it printed. */
export const watershed = (...args) => execFileSync(BINARY, args, { encoding: "utf8", maxBuffer: Infinity });

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Serves one JSON document: a plain graph, or OpenLineage events. FOLDER in an argument is a folder of its own. */
export const serve = (content, ...args) => serveFiles({}, content, args);

/** The same, with a configuration, which may name some `files`. */
export const serveWith = (config, content, { port, files } = {}) =>
  serveFiles({ ...files, "config.toml": config }, content, [
    "--config",
    "FOLDER/config.toml",
    ...(port ? ["--port", port] : []),
  ]);

async function serveFiles(files, content, args) {
  const folder = mkdtempSync(join(tmpdir(), "watershed-"));
  const write = (content) => writeFileSync(join(folder, "lineage.json"), JSON.stringify(content));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  write(content);
  const { url, stop } = await companion(
    "serve",
    join(folder, "lineage.json"),
    ...args.map((it) => String(it).replace("FOLDER", folder)),
  );
  const graph = async () => (await fetch(`${url}/api/v1/graph`)).text();
  const rewrite = async (content) => {
    const before = await graph();
    write(content);
    while ((await graph()) === before) await new Promise((resolve) => setTimeout(resolve, 100));
  };
  return { url, rewrite, stop: () => stop().then(() => rmSync(folder, { recursive: true })) };
}
