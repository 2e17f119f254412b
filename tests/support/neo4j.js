// A real Neo4j of the test's own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import neo4j from "neo4j-driver-lite";

process.env.NEO4J_PASSWORD = "watershed";

export class Neo4j {
  #home = mkdtempSync(join(tmpdir(), "watershed-neo4j-"));
  #port = "0";
  #child;

  /** Again on the same port and data, after a kill. */
  async start() {
    this.#child = spawn("cargo", ["xtask", "neo4j", this.#port, this.#home], { stdio: ["ignore", "pipe", "inherit"] });
    process.once("exit", () => this.#child.kill());
    const failed = once(this.#child, "exit").then(() => Promise.reject(new Error("Neo4j did not start")));
    [this.url] = await Promise.race([once(createInterface(this.#child.stdout), "line"), failed]);
    this.#port = new URL(this.url).port;
  }

  async kill() {
    this.#child.kill();
    const isOpen = (socket) =>
      once(socket, "connect").then(
        () => socket.destroy(),
        () => false,
      );
    while (await isOpen(connect(Number(this.#port), "127.0.0.1"))) await setTimeout(20);
  }

  async cypher(statement) {
    const driver = neo4j.driver(this.url, neo4j.auth.basic("neo4j", process.env.NEO4J_PASSWORD));
    await driver.executeQuery(statement).finally(() => driver.close());
  }

  async remove() {
    await this.kill();
    rmSync(this.#home, { recursive: true, maxRetries: 5 });
  }

  /** A path that is removed with it. */
  file(name) {
    return join(this.#home, name);
  }
}
