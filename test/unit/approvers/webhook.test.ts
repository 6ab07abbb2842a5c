import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { Endpoint, endpointUrl } from "../../../src/approvers/webhook/endpoint";
import { eventually } from "../../support/eventually";
import { throughProxy } from "../../support/user-proxy";
import { contract } from "./contract";
import { useBackend } from "./contract-bench";
import { WebhookServer } from "./webhook-server";

contract("webhook", WebhookServer.start);

describe("the webhook backend", () => {
  const bench = useBackend("webhook", WebhookServer.start);
  const APPROVAL = { approved: true, approver: "lead" };

  it("posts the documented shape, signed with the decoded key", async () => {
    const { driver } = bench;
    driver.first = { body: APPROVAL };
    assert.equal((await bench.open({}, { APPROVAL_WEBHOOK_TOKEN: "letmein" }).write("a.txt")).status, "done");
    const { headers, body } = driver.received[0]!;
    const { request_id: id, context, ...rest } = JSON.parse(body);
    assert.deepEqual(rest, {
      tool_name: "write_file",
      arguments: { path: "a.txt" },
      risk_level: "high",
      agent_name: "assent",
      session_id: "run",
    });
    assert.deepEqual(context.effects, ["writes a.txt"]);
    assert.equal(context.diff, "--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1,1 @@\n+new\n");
    const key = Buffer.from(driver.variables.APPROVAL_WEBHOOK_SECRET!.slice(6), "base64");
    const signature = createHmac("sha256", key).update(`${id}.${headers["webhook-timestamp"]}.${body}`);
    assert.equal(headers["webhook-signature"], `v1,${signature.digest("base64")}`);
    assert.equal(headers.authorization, "Bearer letmein");
  });

  it("goes through the user's proxy", async () => {
    const { variables, received } = bench.driver;
    const url = new URL(`${variables.APPROVAL_WEBHOOK_URL!.replace("127.0.0.1", "hook.test")}/a`);
    const endpoint = new Endpoint(variables.APPROVAL_WEBHOOK_SECRET!, undefined);
    const message = { url, id: "a", absent: [404] };
    const relayed = await throughProxy(() => endpoint.send(message, new AbortController().signal));
    assert.deepEqual([relayed, received.length], [["hook.test"], 1]);
  });

  it("keeps one id across retries, and gives each poll its own", async () => {
    const { driver } = bench;
    driver.fail("5xx");
    const outcome = bench.open().write("a.txt");
    const shown = await bench.shown("a.txt");
    driver.script(shown, { status: 404, body: APPROVAL }, { status: 500, body: APPROVAL }, { body: APPROVAL });
    await outcome;
    await eventually(() => assert.ok(driver.ending(shown)));
    const ids = driver.received.map(({ headers }) => String(headers["webhook-id"]).replace(shown.id, "ID"));
    assert.match(ids.join(" "), /^ID ID ID_poll0 .*(ID_poll\d+) \1 ID_ended$/);
  });

  for (const [body, status] of [
    ...["approved", "approve", "YES"].map((word) => [{ status: word }, "done"] as const),
    ...["denied", "deny", "rejected", "no"].map((word) => [{ status: word }, "rejected"] as const),
    [{ approved: true, reason: null, approver: null, modified_args: {} }, "done"],
    ['\uFEFF{"approved": true}\r\n', "done"],
    [{ approved: false, status: "approved" }, "rejected"],
  ] as const) {
    it(`takes ${JSON.stringify(body)} as ${status}, where no approvers are listed`, async () => {
      bench.driver.first = { body };
      assert.equal((await bench.open({ approvers: [] }).write("a.txt")).status, status);
    });
  }

  for (const [body, notice] of [
    ["<html>OK</html>", /not JSON/],
    [[APPROVAL], /it is of the wrong type/],
    [{ ...APPROVAL, approved: "true" }, /approved is of the wrong type/],
    [{ ...APPROVAL, approved: 1 }, /approved is of the wrong type/],
    [{ ...APPROVAL, request_id: "other" }, /another request/],
    [{ ...APPROVAL, status: "denied" }, /disagree/],
    [{ ...APPROVAL, status: "expired" }, /disagree/],
    [{ ...APPROVAL, modified_args: { path: "b.txt" } }, /modified_args/],
    [{ ...APPROVAL, approver: "guest" }, /“guest” is not a listed approver/],
    [{ approved: true }, /names no approver/],
    [{ ...APPROVAL, status: "pending" }, /^$/],
    [{ status: "ok" }, /^$/],
  ] as const) {
    it(`goes on waiting after ${JSON.stringify(body)}`, async () => {
      bench.driver.first = { body };
      const outcome = bench.open().write("a.txt");
      await bench.driver.answer(await bench.shown("a.txt"), "reject");
      assert.equal((await outcome).status, "rejected");
      assert.match(bench.driver.notices.join(), notice);
    });
  }

  for (const [first, cause] of [
    [{ status: 401, body: APPROVAL }, /401\. Check APPROVAL_WEBHOOK_SECRET/],
    [{ status: 404, body: APPROVAL }, /answered 404/],
    [{ status: 307, headers: { location: "/elsewhere" }, body: APPROVAL }, /redirects are not followed/],
    [{ status: 429, headers: { "retry-after": "86400" } }, /answered 429/],
    [{ body: { ...APPROVAL, reason: "x".repeat(70_000) } }, /longer than 64 KB/],
  ] as const) {
    it(`fails at once with ${cause.source}`, async () => {
      bench.driver.first = first;
      const { status, text } = await bench.open().write("a.txt");
      assert.match(text, cause);
      assert.deepEqual([status, bench.driver.received.length], ["denied", 1]);
    });
  }

  for (const from of ["the reply", "the variable"]) {
    it(`polls the status_url of ${from}`, async () => {
      const template = "/status?of={request_id}";
      if (from === "the reply") bench.driver.first = { body: { status_url: template } };
      const outcome = bench
        .open({}, from === "the reply" ? {} : { APPROVAL_WEBHOOK_STATUS_URL: template })
        .write("a.txt");
      const shown = await bench.shown("a.txt");
      await bench.driver.answer(shown, "once");
      assert.equal((await outcome).status, "done");
      assert.equal(bench.driver.received[1]!.path, `/status?of=${shown.id}`);
    });
  }

  it("refuses a status_url on another origin", async () => {
    const other = await WebhookServer.start();
    bench.driver.first = { body: { status_url: `${other.origin}/{request_id}` } };
    const { text } = await bench
      .open()
      .write("a.txt")
      .finally(() => other.close());
    assert.match(text, /status_url is refused/);
    assert.deepEqual(other.received, []);
  });

  it("does not mind an endpoint that knows no endings", async () => {
    Object.assign(bench.driver, { first: { body: APPROVAL }, onEnding: { status: 405 } });
    const run = bench.open();
    await run.write("a.txt");
    await run.close();
    assert.deepEqual([bench.driver.received.length, run.warnings], [2, []]);
  });

  for (const [name, value, cause] of [
    ["URL", "", /APPROVAL_WEBHOOK_URL is not set/],
    ["SECRET", "", /APPROVAL_WEBHOOK_SECRET is not set/],
    ["SECRET", "whsec_c2hvcnQ=", /at least 24 bytes/],
    ["SECRET", "a long passphrase that is not in base64 at all!", /base64/],
    ["TOKEN", "two words", /one word/],
    ["STATUS_URL", "/latest", /must hold \{request_id\}/],
  ] as const) {
    it(`names what is wrong with a ${name} of "${value}"`, async () => {
      assert.match((await bench.open({}, { [`APPROVAL_WEBHOOK_${name}`]: value }).write("a.txt")).text, cause);
      assert.deepEqual(bench.driver.received, []);
    });
  }

  it("takes plain http only for loopback", () => {
    for (const url of ["https://example.com/a", "http://localhost:1/", "http://127.1/", "http://[::1]:1/"])
      assert.equal(endpointUrl(url).href, new URL(url).href);
    for (const url of ["http://example.com", "http://127.0.0.1.example.com", "http://192.0.2.1"])
      assert.throws(() => endpointUrl(url), /must use https/);
    assert.throws(() => endpointUrl("example.com/a"), /starts with https/);
    assert.throws(() => endpointUrl("https://me:pw@example.com"), /user name or password/);
  });
});
