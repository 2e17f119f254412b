// A site of another origin, whose pages a test writes.
import { once } from "node:events";
import { createServer } from "node:http";

/** `files` maps a path to its text, and may be filled in later. */
export async function site(files = {}, headers = {}) {
  const server = createServer((request, response) => {
    const path = new URL(request.url, "http://site").pathname;
    const type = { js: "text/javascript", json: "application/json", wasm: "application/wasm" }[path.split(".")[1]];
    response.writeHead(path in files ? 200 : 404, { "content-type": type ?? "text/html; charset=utf-8", ...headers });
    response.end(files[path]);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, files };
}

/** A page that loads the element from a companion, with one script tag. */
export const hostPage = (companion, body) =>
  `<!doctype html><script type="module" src="${companion.url}/watershed.js"></script><body style="margin: 0">${body}`;
