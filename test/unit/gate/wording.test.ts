import assert from "node:assert/strict";
import { denied, failed, rejected, unanswered } from "../../../src/gate/outcome";
import { reportOf, whyOf } from "../../../src/present/outcome";
import { createRequest, type Subject } from "../../../src/gate/request";
import { combined } from "../../../src/gate/verdicts";
import { phraseText } from "../../../src/present/actions";
import { describeRequest, detailsOf } from "../../../src/present/request";
import { savingOf } from "../../../src/present/grants";
import type { ToolCall } from "../../../src/policy/effects";
import { Project, type Options } from "../project";

const command = (line: string) => ({ tool: "execute_command", args: { command: line } });
const write = (path: string) => ({ tool: "write_file", args: { path } });

describe("what the gate offers and says", () => {
  const project = new Project();
  const live = project.policy();
  const requestFor = (calls: ToolCall[], options?: Options, more?: Partial<Subject>) => {
    const checker = project.checker(options);
    const verdict = combined(calls.map((call) => checker.check(call)));
    return createRequest("1", { kind: "call", callIds: [], calls, verdict, ...more }, {
      run: "run",
      policy: { config: live, checkerIn: () => checker, modeWithin: () => "default" },
    } as never);
  };

  it("offers other scopes only where they cover every call and differ from Approve always", () => {
    const [RUN, MINE, EXACT] = ["For this run only", "Always, but only for me", "Only this exact command"];
    const EVERY = "Every execute_command call";
    for (const [calls, labels] of [
      [[write("~/notes/b.md")], [RUN, "Every write_file call"]],
      [[command("rm -rf lib")], [RUN, EVERY]],
      [[command("regen a && ssh b")], [RUN, MINE, "Any command on this host, for this run", EXACT, EVERY]],
      [
        [write("a"), { tool: "delete_file", args: { path: "todo.txt" } }],
        [RUN, MINE],
      ],
    ] satisfies [ToolCall[], string[]][])
      assert.deepEqual(
        requestFor(calls).otherOffers.map(({ label }) => label),
        labels,
      );
    const { otherOffers } = requestFor([command("regen a")]);
    assert.deepEqual(
      otherOffers.filter(({ isPersonalCopy }) => isPersonalCopy).map(({ label }) => label),
      [MINE],
    );
    assert.deepEqual(
      otherOffers.flatMap(({ grants }) => grants.map(({ scope, rule }) => `${scope} ${rule}`)),
      ["run run(regen a *)", "personal run(regen a *)", "personal exact(regen a)", "personal execute_command"],
    );
  });

  it("keeps a typed rule personal where it is of no use to a team, and refuses one that does not do", () => {
    for (const [calls, rule, expected] of [
      [[command("regen a")], " exact(regen a) ", /^personal exact\(regen a\)$/],
      [[write("~/notes/b.md")], "edit(~/notes/*)", /^personal /],
      [[write("a"), write("b")], "edit(a)", /would not allow/],
      [[write("a")], "edit(", /^Not a rule/],
    ] satisfies [ToolCall[], string, RegExp][]) {
      const offer = requestFor(calls).offerFor(rule);
      assert.match("problem" in offer ? offer.problem : `${offer.grants[0].scope} ${offer.grants[0].rule}`, expected);
    }
  });

  it("attaches the code that is to run, and names the winning policy", () => {
    const args = { language: "python", code: "print(1)" };
    const calls = [
      { tool: "deploy", args },
      { tool: "execute_code", args },
    ];
    const policies = [
      { name: "low", required_tools: ["deploy"] },
      {
        name: "high",
        required_tools: ["execute_code"],
        priority: 1,
        approval_message: "Mind",
        show_code_preview: false,
      },
    ];
    assert.deepEqual(
      calls.map((call) => requestFor([call]).attachment),
      [undefined, { name: "Code.py", text: "print(1)", editable: false }],
    );
    assert.deepEqual(
      [requestFor(calls, { policies }).policy, requestFor([calls[0]], { policies }).policy, requestFor(calls).policy],
      [
        { name: "high", message: "Mind", hidesCode: true },
        { name: "low", message: undefined, hidesCode: false },
        undefined,
      ],
    );
  });

  it("names who asks, what is saved where, and a move", () => {
    assert.deepEqual(
      [{}, { agent: "a" }, { agent: "a", isOutside: true }].map(
        (who) => describeRequest({ ...requestFor([write("a")]), ...who }).asker,
      ),
      ["The agent", "The subagent “a”", "a"],
    );
    const grants = ["a", "b", "c"].map((rule) => ({
      rule,
      scope: "run" as const,
      destination: rule === "b" ? "Y" : "X",
    }));
    assert.equal(savingOf({ label: "", grants }), "a, c to X; b to Y");
    const files = [{ path: "", before: "", after: "", editable: true, movedFrom: project.path("todo.txt") }];
    const { reasons } = describeRequest(requestFor([command("rm todo.txt README.md")], {}, { changes: { files } }));
    assert.deepEqual(reasons.map(phraseText), ["deletes README.md", "moves todo.txt"]);
  });

  it("gives all details of a request", () => {
    const policies = [{ name: "P", required_tools: ["deploy"], approval_message: "Mind" }];
    const changed = [{ kind: "write" as const, path: project.path("a") }];
    const attachment = { name: "Output.txt", text: "printed", editable: false };
    const asks = (action: string) => `It asks because it\n  - ${action}`;
    const saves = (what: string, rule: string) =>
      `Approve always allows ${what}, and saves ${rule} to .vscode/settings.json.`;
    const noUndo = (rest = "") => `Assent cannot undo it.${rest}`;
    for (const [request, details] of [
      [
        requestFor([command("regen")]),
        [
          "Run a command",
          "regen",
          asks("runs regen"),
          noUndo(" May use the network."),
          saves("running regen", "run(regen)"),
          "execute_command, critical risk. The agent asks, in run r.",
        ],
      ],
      [
        { ...requestFor([{ tool: "deploy", args: { to: "b" } }], { policies }, { attachment }), agent: "a" },
        [
          "Use the tool deploy",
          "Mind",
          '{\n  "to": "b"\n}',
          asks("uses the tool deploy (policy “P”)"),
          noUndo(" May use the network."),
          "Approve always is not offered for this call.",
          "deploy, high risk. The subagent “a” asks, in run r.",
        ],
      ],
      [
        requestFor(
          [{ tool: "apply_patch", args: { command: "regen" }, changed }],
          {},
          { contained: [{ type: "output", text: "printed", ending: { kind: "exited", code: 0 } }] },
        ),
        [
          "Ran in the sandbox",
          "regen",
          "It ran in the sandbox, and printed:\nprinted",
          asks("creates a"),
          saves("editing a", "edit(a)"),
          "apply_patch, high risk. The agent asks, in run r.",
        ],
      ],
      [
        requestFor([write("a")], {}, { changes: { files: [] } }),
        [
          "Write a file",
          asks("creates a"),
          noUndo(" Stays on this machine."),
          saves("editing a", "edit(a)"),
          "write_file, high risk. The agent asks, in run r.",
        ],
      ],
    ] as const)
      assert.deepEqual(detailsOf({ ...request, run: "r" }).split("\n\n"), details);
  });

  it("says why a call was allowed: by its rules, or else by what it does", () => {
    for (const [line, options, why] of [
      ["cat todo.txt; regen", { allow: ["run(regen)"] }, "allow rule run(regen)"],
      ["cat todo.txt; touch a", { mode: "accept_edits" }, "accept-edits mode"],
      ["pwd; cat todo.txt", {}, "a workspace read"],
      ["pwd", {}, "Assent knows all that it does"],
    ] as const)
      assert.equal(whyOf({ kind: "allowed", reasons: project.command(line, options).reasons }), why);
  });

  it("tells the model why a call did not run, with five reasons at most", () => {
    const touching = (names: string, options?: Options) => project.command(`touch ${names}`, options);
    assert.equal(reportOf(unanswered(touching("a b c d e"))).why, "it creates a, b, c, d and e");
    assert.equal(reportOf(unanswered(touching("a b c d e f g"))).why, "it creates a, b, c, d and e, and 2 more");
    assert.equal(reportOf(denied(touching("a b c d e f g", { mode: "plan" }).reasons)).why!.split("; ").length, 5);
    const { needs, endsRun, text } = reportOf(unanswered(touching(".git/a"), "Slack is down."));
    assert.deepEqual([needs, endsRun], [[], true]);
    assert.match(text, /No allow rule can cover it\. Slack is down\.$/);
    assert.match(reportOf(rejected({ by: "slack" })).text, /^This call was rejected by slack,/);
    const run = { signal: new AbortController().signal, dryRun: true };
    assert.equal(failed(Object.assign(new Error("no"), { needs: [] }), run).endsRun, undefined);
  });
});
