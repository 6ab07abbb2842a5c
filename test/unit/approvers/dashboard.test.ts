import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { addressOf } from "../../../src/approvers/dashboard/address";
import { RunPolicy } from "../../../src/config/run-policy";
import { INTERRUPTED } from "../../../src/gate/approver";
import { eventually } from "../../support/eventually";
import { contract } from "./contract";
import { useBackend } from "./contract-bench";
import { DashboardDriver } from "./dashboard-driver";

contract("http", DashboardDriver.start, { callsOut: false });

describe("the dashboard's server", () => {
  const bench = useBackend("http", DashboardDriver.start);

  async function waiting(variables = {}) {
    const run = bench.open({}, variables);
    const outcome = run.write("a.txt");
    const shown = await bench.shown("a.txt");
    return { ...run, outcome, shown, decide: `/approve/${shown.id}/decide`, link: bench.driver.link! };
  }

  it("does not call a request withdrawn whose run is only interrupted", async () => {
    const { stop, outcome, shown } = await waiting();
    stop.abort(INTERRUPTED);
    await outcome;
    await eventually(async () => assert.match((await bench.driver.read(`/approve/${shown.id}`)).ending, /^Paused/));
  });

  it("shows nothing of a request without the token", async () => {
    const { shown, link } = await waiting();
    for (const route of [
      "/requests",
      `/approve/${shown.id}`,
      "/approve/unknown",
      `/requests?token=${bench.driver.token}`,
    ])
      assert.equal((await fetch(new URL(route, link))).status, 401);
    const page = await fetch(new URL(`/approve/${shown.id}`, link), { headers: { accept: "text/html" } });
    assert.equal(await page.text(), await (await fetch(link)).text());
    assert.match(page.headers.get("content-security-policy")!, /^default-src 'none'.*frame-ancestors 'none'/);
    assert.equal(page.headers.get("referrer-policy"), "no-referrer");
  });

  it("refuses another Host or Origin, even with the token", async () => {
    const { decide, link, outcome } = await waiting();
    const statusWith = async (headers: object) => {
      const options = { method: "POST", headers: { authorization: `Bearer ${bench.driver.token}`, ...headers } };
      const [response] = await once(request(new URL(decide, link), options).end('{"decision":"approve"}'), "response");
      return response.resume().statusCode;
    };
    for (const host of [`example.com:${link.port}`, "127.0.0.1.example.com"])
      assert.equal(await statusWith({ host }), 403);
    for (const origin of ["https://example.com", "null", "http://127.0.0.1:1"])
      assert.equal(await statusWith({ origin }), 403);
    assert.equal(await statusWith({ host: "localhost:9000", origin: "http://localhost:9000" }), 200);
    assert.equal((await outcome).status, "done");
  });

  it("answers a decision, a repeat, an unknown id and a GET as documented", async () => {
    const { driver } = bench;
    const { decide, outcome } = await waiting();
    const body = { decision: "approve", approver: "lead" };
    assert.equal((await driver.call(`${decide}?decision=approve`)).status, 405);
    assert.equal((await driver.call("/approve/unknown/decide", body)).status, 404);
    const tooLong = await driver.call(decide, { ...body, reason: "x".repeat(70_000) });
    assert.equal(tooLong.status, 413);
    assert.deepEqual(await (await driver.call(decide, body)).json(), { ok: true, decision: "approve" });
    assert.equal((await driver.call(decide, body)).status, 409);
    assert.match((await outcome).why!, /^lead \(the dashboard\) approved/);
  });

  it("keeps the token from the agent and from every file", async () => {
    const { shown, outcome, project, close, warnings } = await waiting();
    await bench.driver.answer(shown, "once");
    const result = await outcome;
    await close();
    const files = readdirSync(project.home.path(".assent"), { recursive: true, withFileTypes: true });
    const texts = files
      .filter((each) => each.isFile())
      .map((each) => readFileSync(path.join(each.parentPath, each.name), "utf8"));
    assert.ok(
      texts.some((text) => text.includes("approved")),
      "The log was not written.",
    );
    assert.ok(!JSON.stringify([texts, result, warnings, process.env]).includes(bench.driver.token));
  });

  it("denies every spelling of its address, in bypass mode too", async () => {
    const { live, link } = await waiting();
    const policy = new RunPolicy(live);
    const names =
      "127.0.0.1 LOCALHOST. a.localhost 127.1 2130706433 0x7f.0.0.1 0 [::] [::1] [::ffff:7f00:1] [::ffff:127.0.0.1]".split(
        " ",
      );
    for (const mode of ["default", "bypass_permissions"] as const) {
      for (const url of names.map((name) => `http://${name}:${link.port}/requests`)) {
        for (const call of [
          ...["web_fetch", "scrape_page", "crawl"].map((tool) => ({ tool, args: { url } })),
          ...["curl", "curl -d x", "wget"].map((program) => ({
            tool: "execute_command",
            args: { command: `${program} '${url}'` },
          })),
        ])
          assert.equal(policy.check(call, mode).decision, "deny", JSON.stringify(call));
      }
    }
    const elsewhere = { tool: "web_fetch", args: { url: "http://127.0.0.1:1/" } };
    assert.equal(policy.check(elsewhere, "bypass_permissions").decision, "allow");
  });

  it("stops the agent's fetch in bypass mode, also by way of a redirect", async () => {
    const { live, link, call } = await waiting();
    live.mode.set("bypass_permissions");
    const hop = createServer((_, response) => response.writeHead(302, { location: link.origin }).end());
    await once(hop.listen(0, "127.0.0.1"), "listening");
    try {
      for (const url of [link.origin, `http://127.0.0.1:${(hop.address() as AddressInfo).port}`])
        assert.match((await call("web_fetch", { url })).text, /Denied: .*dashboard/);
    } finally {
      hop.close();
    }
  });

  it("listens on loopback by default, and a second one finds a free port", async () => {
    const first = (await waiting({ APPROVAL_HTTP_LISTEN: "" })).link;
    bench.driver.link = undefined;
    const second = (await waiting({ APPROVAL_HTTP_LISTEN: "" })).link;
    assert.deepEqual([first.hostname, second.hostname], ["127.0.0.1", "127.0.0.1"]);
    assert.notEqual(second.port, first.port);
    assert.notEqual(second.hash, first.hash);
  });

  for (const setting of ["http://localhost:8899", "127.0.0.1:99999", "::1"]) {
    it(`refuses to listen on ${setting}`, async () => {
      assert.match(
        (await bench.open({}, { APPROVAL_HTTP_LISTEN: setting }).write("a.txt")).text,
        /must be a port, a host or both/,
      );
    });
  }

  it("knows which addresses are open to the network", () => {
    const exposure = ["127.0.0.1", "::1", "0.0.0.0", "::", "192.0.2.7"].map(
      (address) => addressOf({ address, port: 1 }, "localhost").isExposed,
    );
    assert.deepEqual(exposure, [false, false, true, true, true]);
    const { names, origin } = addressOf({ address: "192.0.2.7", port: 8899 }, "Desk.example");
    assert.equal(origin, "http://192.0.2.7:8899");
    for (const name of ["desk.example", "192.0.2.7", "[::ffff:c000:207]"]) assert.ok(names.has(name), name);
  });
});
