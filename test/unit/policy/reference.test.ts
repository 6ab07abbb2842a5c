import assert from "node:assert/strict";
import fc from "fast-check";
import { createChecker } from "../../../src/check/checker";
import type { Analysis } from "../../../src/policy/decide";
import type { Effect } from "../../../src/policy/effects";
import { evaluate, FILES, HOME, LEVELS, PRIVATE_HOST, riskOf, ROOT, TOOLS, type Settings } from "./reference";

// Only verdicts: nothing here runs or connects to anything.
const oneOf = fc.constantFrom;
const at = (path: string) => ({ spelled: path, real: path });
const file = (kind: "read" | "write" | "delete") =>
  oneOf(...Object.keys(FILES)).map((path): Effect => ({ kind, path: at(path) }));
const request = (kind: "fetch" | "send") =>
  oneOf("example.com", "example.org", PRIVATE_HOST).map((host): Effect => ({ kind, host }));
const run = (line: string, more = {}): Effect => {
  const words = line.split(" ");
  return { kind: "run", words, bareWords: words, folder: at(ROOT), understood: false, ...more };
};
const program = oneOf<Effect>(
  run("cat", { understood: true }),
  run("regen"),
  run("regen all"),
  run("pytest", { family: "@checks" }),
  run("gh pr view", { family: "@forge-read", needs: "network" }),
  run("npm ci", { needs: "packages" }),
  { kind: "opaque", why: "cannot be followed" },
);
const other = fc.oneof(file("read"), file("write"), file("delete"), request("fetch"), request("send"), program);
const byTool = (tool: string, ...effects: fc.Arbitrary<Effect>[]) =>
  fc.tuple(...effects).map((effects): Analysis => ({ tool, effects }));
const command = fc
  .tuple(oneOf("one", "two"), program, fc.array(other, { maxLength: 3 }))
  .map(([line, first, rest]): Analysis => ({
    tool: "execute_command",
    line,
    folder: at(ROOT),
    effects: [first, ...rest],
  }));
const calls = fc.oneof(
  { arbitrary: command, weight: 6 },
  byTool("read_file", file("read")),
  byTool("write_file", file("write")),
  byTool("delete_file", file("delete")),
  byTool("copy_file", file("read"), file("write")),
  byTool("web_fetch", request("fetch")),
  oneOf(...Object.keys(TOOLS)).map((name): Analysis => ({ tool: name, effects: [{ kind: "tool", name }] })),
);

const TOOL_NAMES = ["bash", "read_file", "write_file", "delete_file", "web_fetch", "jira_*"];
const GLOBS = ["src/**", "src/a.ts", "src/server.key", ".vscode/**", "~/**", "~/.ssh/id_rsa"];
const RULES = [
  ...["read", "edit", "delete"].flatMap((kind) => GLOBS.map((glob) => `${kind}(${glob})`)),
  ...["fetch", "send"].flatMap((kind) => ["example.com", "*", PRIVATE_HOST].map((host) => `${kind}(${host})`)),
  ...["run(regen)", "run(regen *)", "run(cat *)", "run(npm *)", "@checks", "@forge-read", "@packages", "exact(one)"],
  ...TOOL_NAMES,
];
const rules = (maxLength: number) => fc.uniqueArray(oneOf(...RULES), { maxLength });
const settings: fc.Arbitrary<Settings> = fc.record({
  mode: oneOf("default", "accept_edits", "draft", "plan", "dont_ask", "bypass_permissions"),
  sandbox: oneOf("off", "contain"),
  allow: rules(8),
  ask: rules(2),
  deny: rules(2),
  policies: fc
    .array(oneOf(...TOOL_NAMES), { maxLength: 2 })
    .map((tools) => tools.map((tool, priority) => ({ name: `P${priority}`, required_tools: [tool], priority }))),
  // The configuration turns `critical` into Bypass mode.
  approveLevel: oneOf(undefined, undefined, "low", "medium", "high"),
  approveAllTools: oneOf(false, false, false, true),
});

/** The reason for an install names what the sandbox will ask for. */
const withoutFamily = (effect: Effect) => ({ ...effect, family: undefined, closed: undefined });

describe("deciding, beside a naive reference", () => {
  it("gives the same decision, risk, effects and rules, by every line", () => {
    const reached = new Set<string>();
    const agrees = fc.property(settings, fc.array(calls, { minLength: 1, maxLength: 10 }), (given, some) => {
      const checker = createChecker({ ...given, roots: [ROOT], home: HOME, platform: "linux" });
      for (const call of some) {
        const expected = evaluate(call, given).map((each, index) => ({ ...each, effect: call.effects[index] }));
        const decision = ["deny", "ask", "contain", "allow"].find((d) => expected.some((each) => each.decision === d));
        const deciding = expected.filter((each) => each.decision === decision);
        const risk = LEVELS.findLast((level) => call.effects.some((effect) => riskOf(effect, call) === level));

        const { reasons, ...ruling } = checker.decide(call);
        const asksLater = (decision === "ask" && deciding.every(({ isBrokered }) => isBrokered)) || undefined;
        assert.deepEqual(ruling, { decision, risk, asksLater });
        assert.deepEqual(
          reasons.map(({ effect, rule, approvalPolicy }) => [withoutFamily(effect), rule, approvalPolicy?.name]),
          deciding.map(({ effect, rules = [], policy }, index) => [
            withoutFamily(effect),
            rules.find((rule) => rule === reasons[index]?.rule) ?? rules[0],
            policy,
          ]),
        );
        for (const { line } of deciding) reached.add(`${line}: ${decision}`);
      }
    });
    fc.assert(agrees, { seed: Number(process.env.ASSENT_SEED ?? 1), numRuns: 3000, unbiased: true });
    assert.deepEqual([...reached].sort(), [
      ...["1: deny", "2: deny", "3: allow"],
      ...["4 file", "4 policy", "4 rule"].flatMap((line) => [`${line}: ask`, `${line}: deny`]),
      ...["5: allow", "6: allow", "7 edit: allow", "7 software: allow", "7 workspace: allow", "8: ask", "8: deny"],
      ...[
        "brokered: ask",
        "brokered: contain",
        "draft file: allow",
        "draft: allow",
        "draft: contain",
        "sandbox: contain",
        "understood: allow",
        "unreviewed: ask",
      ],
    ]);
  });
});
