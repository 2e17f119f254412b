// Signing in, with a real OpenID provider, and with tokens signed by another library.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import Provider from "oidc-provider";
import { launch } from "../support/chromium.js";
import { freePort, serveWith } from "../support/companion.js";
import { run } from "../support/fixtures.js";
import { hostPage, site } from "../support/host.js";
import { Viewer } from "../support/viewer.js";

/** a > load > salaries > publish > c, where salaries is in a namespace of its own. */
const SECRET = [{ namespace: "postgres://vault", name: "salaries" }];
const EVENTS = [
  { ...run("load", "COMPLETE", ["a"]), outputs: SECRET },
  { ...run("publish", "COMPLETE", [], ["c"]), inputs: SECRET },
];

let browser;
before(async () => (browser = await launch("webgpu")));
after(() => browser.close());

async function issuer(algorithm) {
  const [{ publicKey, privateKey }, kid] = [await generateKeyPair(algorithm), `${algorithm}-key`];
  const usual = {
    iss: "https://catalog.example.com",
    aud: "watershed",
    sub: "ann",
    exp: Math.floor(Date.now() / 1e3) + 600,
  };
  const sign = (claims) =>
    new SignJWT({ ...usual, ...claims }).setProtectedHeader({ alg: algorithm, kid }).sign(privateKey);
  return { key: { ...(await exportJWK(publicKey)), kid }, sign };
}

async function guarded(issuers) {
  const host = await site({ "/keys.json": JSON.stringify({ keys: issuers.map(({ key }) => key) }) });
  const config = `[access]\norigins = ["${host.url}"]
    jwt = { jwks = "${host.url}/keys.json", issuer = "https://catalog.example.com", audience = "watershed" }`;
  return { host, estate: await serveWith(config, EVENTS) };
}

test("a JWT counts only if it is signed by a published key, current, and from the issuer to this audience", async () => {
  const issuers = await Promise.all(["RS256", "ES256", "EdDSA", "RS256"].map(issuer));
  const { estate } = await guarded(issuers.slice(0, 3));
  const ask = async (token) => {
    const response = await fetch(`${estate.url}/api/v1/overview`, {
      headers: { authorization: `Bearer ${await token}` },
    });
    const { assets, error } = await response.json();
    return assets ?? `${response.status} ${error}`;
  };
  const [{ sign }] = issuers;
  assert.deepEqual(await Promise.all(issuers.slice(0, 3).map((it) => ask(it.sign({})))), [5, 5, 5]);
  assert.deepEqual(
    await Promise.all([["etl"], "etl postgres://db", [], null].map((namespaces) => ask(sign({ namespaces })))),
    [2, 4, 0, 0],
  );
  for (const [token, cause] of [
    [issuers[3].sign({}), /^401 .*none of the issuer's keys/],
    [sign({ exp: 1 }), /^401 .*expired/],
    [sign({ exp: undefined }), /^401 .*no `exp`/],
    [sign({ aud: "other" }), /^401 .*another audience/],
    [sign({ aud: undefined }), /^401 .*no `aud`/],
    [sign({ iss: "other" }), /^401 .*another issuer/],
    [new SignJWT({}).setProtectedHeader({ alg: "HS256" }).sign(new Uint8Array(32)), /^401 .*published keys/],
  ])
    assert.match(await ask(token), cause);
  await estate.stop();
});

test("a host's token callback limits its reader, who sees that something is restricted and never its name", async () => {
  const catalog = await issuer("ES256");
  const { host, estate } = await guarded([catalog]);
  const tokens = await Promise.all([{ exp: 1 }, { namespaces: ["etl", "postgres://db"] }].map(catalog.sign));
  host.files["/"] = hostPage(
    estate,
    `<watershed-lineage focus="c" style="height: 700px"></watershed-lineage><script>
    asked = [];
    document.querySelector("watershed-lineage").token = async ({ refresh }) => ${JSON.stringify(tokens)}[asked.push(refresh) - 1];</script>`,
  );
  const viewer = await Viewer.open(browser, host.url);
  assert.deepEqual(
    [await viewer.names(), await viewer.page.evaluate(() => window.asked)],
    [
      ["c", "publish"],
      [false, true],
    ],
  );
  assert.deepEqual((await viewer.card("publish")).barriers, { upstream: "restricted", downstream: null });
  await viewer.page.getByText("One adjoining asset is restricted.").waitFor();
  await viewer.click("publish");
  await viewer.page.getByText("1 restricted asset").waitFor();
  await viewer.page.getByRole("searchbox").fill("salaries");
  await viewer.page.getByText(/^No asset has that/).waitFor();
  for (const format of ["svg", "csv", "json", "mermaid", "html"]) {
    const file = (await viewer.exported(format, { margin: 3 })).replace(/"files":\{.*?\}/, "");
    assert.ok(/restricted/.test(file) && !/salaries|vault/.test(file), format);
  }
  await Promise.all([viewer.close(), estate.stop()]);
});

test("a link from a chat leads through the provider and lands on itself, for those who are allowed", async () => {
  const [server, port] = [createServer(), await freePort()];
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const [url, home] = [`http://127.0.0.1:${server.address().port}`, `http://127.0.0.1:${port}`];
  const provider = new Provider(url, {
    clients: [{ client_id: "lineage", client_secret: "s3cr+t:/", redirect_uris: [`${home}/auth/callback`] }],
    claims: { email: ["email", "email_verified"] },
    conformIdTokenClaims: false,
    findAccount: (_, id) => ({
      accountId: id,
      claims: () => ({ sub: `user-${id.length}`, email: id, email_verified: !id.startsWith("new") }),
    }),
  });
  server.on("request", provider.callback());
  const config = `[access]\nurl = "${home}"\nowners = { "ann@example.com" = ["Finance"] }
    oidc = { issuer = "${url}", client_id = "lineage", client_secret_file = "secret", allow = ["*@example.com"] }`;
  const estate = await serveWith(config, EVENTS, { port, files: { secret: "s3cr+t:/" } });

  // Longer than one cookie holds.
  const link = `${home}/?focus=c&selected=job%3Aetl%2Fpublish&up=2${"&collapse=downstream%3Apostgres%3A%2F%2Fdb%3A5432%2Fc".repeat(80)}`;
  const signIn = async (email) => {
    const page = await browser.newPage();
    await page.route(/^https:/, (route) => route.abort());
    await page.goto(link);
    await page.locator("[name=login]").fill(email);
    await page.locator("[name=password]").fill("any");
    for (const name of ["Sign-in", "Continue"]) await page.getByRole("button", { name }).click();
    return page;
  };
  const page = await signIn("ann@example.com");
  await page.getByRole("heading", { name: "publish" }).waitFor();
  assert.equal(page.url().replace(/&camera=[^&]*/, ""), link);
  assert.deepEqual(
    await page.evaluate(async () => [
      document.cookie.includes("watershed"),
      (await (await fetch("api/v1/me")).json()).owners,
    ]),
    [false, ["Finance", "ann@example.com"]],
  );
  await page.goto(home);
  await page.getByText("Signed in as ann@example.com.").waitFor();
  await page.goto(`${home}/auth/callback?state=other&code=other`);
  await page.getByText(/expired, or began elsewhere/).waitFor();

  for (const email of ["ann@example.com.other.example", "new@example.com"]) {
    const refused = await signIn(email);
    await refused.getByText(/is not among those allowed/).waitFor();
    assert.equal((await refused.request.get(`${home}/api/v1/graph`)).status(), 401);
    await refused.close();
  }
  await Promise.all([page.close(), estate.stop()]);
});

test("with only tokens configured, the page asks for one, and a frame takes one in its fragment", async () => {
  const token = "a-token-that-reads-0123";
  const estate = await serveWith(`[access]\ntokens = [{ name = "team", file = "token" }]`, EVENTS, {
    files: { token },
  });
  const viewer = await Viewer.open(browser, `${estate.url}/?focus=c`);
  await viewer.page.getByLabel("Access token").fill(token);
  await Promise.all([viewer.page.waitForResponse(/session/), viewer.page.keyboard.press("Enter")]);
  assert.equal((await viewer.names()).length, 5);
  await viewer.page.reload();
  assert.equal((await viewer.names()).length, 5);
  const framed = await Viewer.open(browser, `${estate.url}/embed?focus=c#token=${token}`);
  assert.deepEqual([(await framed.names()).length, framed.page.url().includes(token)], [5, false]);
  await Promise.all([viewer.close(), framed.close(), estate.stop()]);
});
