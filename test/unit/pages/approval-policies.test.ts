import assert from "node:assert/strict";
import { deadlineFor } from "../../../src/gate/deadlines";
import type { ToolCall } from "../../../src/policy/effects";
import { configured, shell, use } from "../config/configured";
import { gated } from "./gated";

const withPolicies = (policies: object[], more = {}) => ({ user: JSON.stringify({ policies, ...more }) });
const ALL_ALLOWED = { approve: ["*"] };
const winners = (policies: object[], call: ToolCall) => {
  const { reasons } = configured(withPolicies(policies, ALL_ALLOWED)).check(call);
  return [...new Set(reasons.flatMap(({ approvalPolicy }) => approvalPolicy?.name ?? []))];
};

describe("what an approval policy catches, though every tool is allowed", () => {
  const patch = (text: string) => use("apply_patch", { patch: `*** Begin Patch\n${text}\n*** End Patch\n` });
  const ROWS: [object, ToolCall, boolean][] = [
    [{ required_tools: ["sql_query", "update_record"] }, use("sql_query"), true],
    [{ required_tools: ["sql_query", "update_record"] }, use("Update_Record"), true],
    [{ required_tools: ["sql_query"] }, use("sql_query_plan"), false],
    [{ required_tools: ["sql_query"] }, shell("echo sql_query"), false],
    [{ required_tools: "sql_*" }, use("sql_query"), true],
    [{ required_tools: ["*"] }, use("read_file"), true],
    [{ required_tools: ["*"] }, use("anything"), true],
    [{ required_tools: ["bash"] }, shell("ls"), true],
    [{ required_apps: ["payment_processor", "banking"] }, use("banking_transfer"), true],
    [{ required_apps: ["payment_processor", "banking"] }, use("payment_processor_refund"), true],
    [{ required_apps: ["banking"] }, { ...use("transfer"), traits: { app: "Banking" } }, true],
    [{ required_apps: ["banking"] }, use("bankingly_transfer"), false],
    [{ required_tools: ["write_file"] }, shell("echo x > todo.txt"), true],
    [{ required_tools: ["write_file"] }, shell("cat todo.txt | tee copy.txt"), true],
    [{ required_tools: ["edit_file"] }, shell("sed -i s/one/1/ todo.txt"), true],
    [{ required_tools: ["write_file"] }, shell("cat todo.txt > /dev/null"), false],
    [{ required_tools: ["delete_file"] }, shell("rm todo.txt"), true],
    [{ required_tools: ["delete_file"] }, shell("bash -c 'cd lib && rm main.js'"), true],
    [{ required_tools: ["delete_file"] }, patch("*** Delete File: todo.txt"), true],
    [{ required_tools: ["delete_file"] }, shell("touch made.txt"), false],
    [{ required_tools: ["move_file"] }, shell("mv todo.txt lib"), true],
    [{ required_tools: ["copy_file"] }, shell("/bin/cp todo.txt lib"), true],
    [{ required_tools: ["read_file"] }, shell("head todo.txt"), true],
    [{ required_tools: ["read_file"] }, shell("ls lib"), false],
    [{ required_tools: ["web_fetch"] }, shell("curl https://example.com/"), true],
  ];
  for (const [policy, call, asks] of ROWS)
    it(`${JSON.stringify(policy)} ${asks ? "stops" : "lets by"} ${call.tool} ${call.args.command ?? ""}`, () => {
      const { decision, always } = configured(withPolicies([{ name: "P", ...policy }], ALL_ALLOWED)).check(call);
      assert.deepEqual([decision, always], [asks ? "ask" : "allow", []]);
    });

  for (const [more, decision] of [
    [{ mode: "accept_edits" }, "ask"],
    [{ approval: { approve_level: "high" } }, "ask"],
    [{ mode: "dont_ask" }, "deny"],
    [{ mode: "plan" }, "deny"],
    [{ mode: "bypass" }, "allow"],
    [{ deny: ["edit(lib/**)"] }, "deny"],
  ] as const)
    it(`gives ${decision} with ${JSON.stringify(more)}`, () => {
      const { decide } = configured(withPolicies([{ name: "P", required_tools: ["write_file"] }], more));
      assert.equal(decide(use("write_file")), decision);
    });
});

describe("which policy wins", () => {
  const ROWS: [string, object, object][] = [
    ["the higher priority", { priority: 2, auto_approve_after: 5 }, { priority: 1 }],
    ["no priority over a negative one", { auto_approve_after: 5 }, { priority: -1 }],
    ["on a tie, the one with no countdown", {}, { auto_approve_after: 500 }],
    ["on a tie, the longer countdown", { auto_approve_after: 9 }, { auto_approve_after: 5 }],
    ["on a tie, the one that shows the code", {}, { show_code_preview: false }],
  ];
  for (const [name, winner, loser] of ROWS)
    it(`is ${name}, in either order`, () => {
      const policies = [
        { name: "z", required_tools: ["*"], ...winner },
        { name: "a", required_tools: ["sql_query"], ...loser },
      ];
      for (const order of [policies, policies.toReversed()]) assert.deepEqual(winners(order, use("sql_query")), ["z"]);
    });

  it("may have a negative priority", () =>
    assert.deepEqual(winners([{ name: "low", required_tools: ["*"], priority: -5 }], use("sql_query")), ["low"]));
});

describe("a policy's request", () => {
  const DATABASE = { name: "Database", required_tools: ["sql_query"], approval_message: "This changes the database." };

  for (const [name, policy, more, hidesCode] of [
    ["shows its message and the code", DATABASE, {}, false],
    ["can hide the code", { ...DATABASE, show_code_preview: false }, {}, true],
    ["keeps its message where an ask rule matches too", DATABASE, { ask: ["sql_query"] }, false],
    ["waits for ever with a countdown of None", { ...DATABASE, auto_approve_after: "None" }, {}, false],
    ["waits for ever with a countdown of null", { ...DATABASE, auto_approve_after: null }, {}, false],
  ] as const)
    it(name, async () => {
      const { call, requests, ran } = gated(withPolicies([policy], more), {
        answer: () => (assert.deepEqual(ran, []), { choice: "once" }),
      });
      await call(use("sql_query"));
      const { policy: shown, always, deadline } = requests[0]!;
      assert.deepEqual(shown, { name: "Database", message: DATABASE.approval_message, hidesCode });
      assert.deepEqual([always, deadline, ran], [undefined, undefined, ["sql_query"]]);
    });
});

describe("a policy's countdown", () => {
  const counting = (required_tools: string[], more = {}, auto_approve_after = 0.02) =>
    withPolicies([{ name: "Soon", required_tools, auto_approve_after }], more);

  for (const isAbsent of [false, true])
    it(`approves when it ends, ${isAbsent ? "unattended" : "and is shown"}`, async () => {
      const { call, requests, project } = gated(counting(["write_file"]), { isAbsent });
      assert.match((await call(use("write_file"))).why!, /^a policy's countdown of 0.02 s approved/);
      assert.equal(project.read("lib/new.js"), "new\n");
      assert.deepEqual(
        requests.map(({ deadline }) => deadline?.choice),
        isAbsent ? [] : ["once"],
      );
    });

  it("yields to a rejection", async () => {
    const { call, ran } = gated(counting(["sql_query"], {}, 600), { answer: { choice: "reject" } });
    assert.deepEqual([(await call(use("sql_query"))).status, ran], ["rejected", []]);
  });

  it("is ended by an ask rule that comes while it runs", async () => {
    const { call, ran, requests, project } = gated(counting(["sql_query"]), {
      answer: ({ deadline }) =>
        deadline ? void project.write({ ".assent/config.yaml": "ask: [sql_query]" }) : { choice: "reject" },
    });
    assert.deepEqual([(await call(use("sql_query"))).status, ran, requests.length], ["rejected", [], 2]);
  });

  for (const [timeout, status] of [
    [0.01, "rejected"],
    [0.02, "rejected"],
    [600, "done"],
  ] as const)
    it(`of 0.02 s ends as ${status} with a timeout of ${timeout} s`, async () => {
      const { call } = gated(counting(["sql_query"], { approval: { timeout } }));
      assert.equal((await call(use("sql_query"))).status, status);
    });

  const NEVER: [string, string[], ToolCall, object?][] = [
    ["a protected path", ["*"], use("write_file", { path: ".vscode/tasks.json" })],
    ["a protected path in a command", ["*"], shell("echo x >> .git/hooks/pre-commit")],
    ["a protected path behind a link", ["*"], use("write_file", { path: "away/.zshrc" })],
    ["deleting a protected path", ["*"], shell("rm -r .git")],
    ["reading a secret", ["*"], use("read_file", { path: ".env" })],
    ["a secret that a search reaches", ["*"], shell("grep -r TOKEN .")],
    ["a private address", ["*"], use("web_fetch", { url: "http://localhost:3000/" })],
    ["an ask rule", ["*"], use("write_file"), { ask: ["edit(lib/**)"] }],
    ["an ask rule on one part of a line", ["*"], shell("ls && git push"), { ask: ["run(git push *)"] }],
    ["a line with another part that asks", ["write_file"], shell("echo x > made.txt && npm publish")],
  ];
  for (const [name, tools, call, more] of NEVER)
    it(`never runs for ${name}`, () => {
      const verdict = configured(counting(tools, more)).check(call);
      assert.deepEqual([verdict.decision, deadlineFor(verdict, 0)], ["ask", undefined]);
    });

  it("runs for a line whose other parts are allowed", () => {
    const verdict = configured(counting(["write_file"])).check(shell("ls && echo x > made.txt"));
    assert.equal(deadlineFor(verdict, 0)?.choice, "once");
  });
});
