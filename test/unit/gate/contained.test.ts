import assert from "node:assert/strict";
import { SandboxUnstarted, type ContainedResult, type Operation } from "../../../src/gate/action";
import type { Mode } from "../../../src/policy/modes";
import type { Accepted, Proposal } from "../../../src/workspace/proposal";
import { meanwhile, ONCE, REJECT, scripted, type Script } from "./scripted-gate";

const DETOUR = meanwhile((_, { detour }) => detour!.take());
const CONTAIN = { sandbox: "contain" };

interface Case extends Script {
  result?: Partial<ContainedResult & Proposal & Accepted>;
  prepared?: Partial<Operation>;
}

/** Runs a command that changes todo.txt in the sandbox. */
async function containing({ result, prepared, ...script }: Case) {
  const opened = scripted({ hasSandbox: true, ...script });
  const { project, trail } = opened;
  const path = project.path("todo.txt");
  const proposal: Proposal = {
    changes: result?.changes ?? { files: [{ path, before: "one\ntwo\n", after: "new\n", editable: true }] },
    accept: () => ({
      plan: result?.plan ?? (async () => ({ writes: [], steps: [] })),
      edits: [],
      results: new Map([["1.0", { text: "", rejected: false }]]),
    }),
  };
  const contain = async (): Promise<ContainedResult> => ({
    content: [{ type: "text", text: "printed" }],
    proposal,
    changed: [{ kind: "write", path }],
    end: async (keepsOutput) => void trail.push(keepsOutput ? "kept" : "dropped"),
    ...result,
  });
  opened.standIn("execute_command", { contain, ...prepared });
  const outcome = await opened.call("execute_command", { command: "regen" });
  return { ...opened, outcome, steps: trail.join(" ").replaceAll(" 1.0", "") };
}

const failing = (error: Error) => ({ contain: () => Promise.reject(error) });
const switchingTo = (mode: Mode) => meanwhile(({ policy }) => policy.mode.set(mode));

describe("a call that may run contained", () => {
  const NOTHING = { changed: [], changes: { files: [] } };
  const WRITTEN = "starting kept";
  for (const [name, given, steps, text, warning] of [
    ["is approved", { settings: CONTAIN, replies: [ONCE] }, `contained waiting approved ${WRITTEN}`, /^printed$/],
    [
      "is rejected",
      { settings: CONTAIN, replies: [REJECT] },
      "contained waiting rejected dropped",
      /^printed\nIts changes to 1 path were discarded/,
    ],
    ["changes nothing", { settings: CONTAIN, result: NOTHING }, "contained kept", /^printed$/],
    [
      "is not tidied up",
      { settings: CONTAIN, result: { ...NOTHING, end: () => Promise.reject(new Error("busy")) } },
      "contained",
      /^printed$/,
      "The sandbox could not tidy up after a command: busy",
    ],
    ["fails in the sandbox", { settings: CONTAIN, prepared: failing(new Error("lost")) }, "contained", /^lost$/],
    [
      "finds no sandbox",
      { settings: CONTAIN, prepared: failing(new SandboxUnstarted("none")), replies: [REJECT] },
      "contained waiting rejected",
      /rejected/,
    ],
    [
      "cannot run contained",
      { settings: CONTAIN, prepared: { contain: undefined }, replies: [ONCE] },
      "waiting approved starting ran",
      /^result$/,
    ],
    [
      "cannot run contained, and is to be contained since it asked",
      {
        prepared: { contain: undefined },
        replies: [meanwhile(({ project, policy }) => ((project.userSettings = CONTAIN), policy.refresh())), REJECT],
      },
      "waiting contained waiting rejected",
      /rejected/,
    ],
    [
      "only brings output, and finds no sandbox",
      {
        settings: { allow: ["run(regen)"] },
        prepared: { onlyBringsOutput: true, ...failing(new SandboxUnstarted("none")) },
      },
      "allowed",
      /did not start/,
    ],
    [
      "only brings output, which is rejected",
      { settings: { allow: ["run(regen)"] }, prepared: { onlyBringsOutput: true }, replies: [REJECT] },
      "allowed waiting rejected dropped",
      /^The user rejected/,
    ],
    [
      "is previewed, and then rejected itself",
      { replies: [DETOUR, DETOUR, REJECT] },
      "waiting contained waiting dropped waiting rejected",
      /^The user rejected/,
    ],
    [
      "is previewed in vain",
      { prepared: failing(new Error("a\nb\nlost")), replies: [DETOUR, REJECT] },
      "waiting contained waiting rejected",
      /rejected/,
      "The preview failed, and changed nothing. lost",
    ],
    [
      "is stopped on its way to a preview",
      {
        prepared: failing(new Error("stopped")),
        replies: [meanwhile(({ stop }, { detour }) => (detour!.take(), stop.abort()))],
      },
      "waiting contained",
      /^The run was stopped/,
    ],
    [
      "is previewed, and cannot be written",
      { result: { plan: () => Promise.reject(new Error("stale")) }, replies: [DETOUR, ONCE] },
      "waiting contained waiting unwritten dropped",
      /^printed\n.*\nstale$/,
      "stale",
    ],
    [
      "is previewed until dont_ask",
      { settings: { allow: ["edit(todo.txt)"] }, replies: [DETOUR, switchingTo("dont_ask")] },
      "waiting contained waiting denied dropped",
      /^Denied/,
    ],
    [
      "is previewed until bypass",
      { replies: [DETOUR, switchingTo("bypass_permissions")] },
      `waiting contained waiting allowed ${WRITTEN}`,
      /^printed$/,
    ],
  ] satisfies [string, Case, string, RegExp, string?][]) {
    it(`${name}: ${steps}`, async () => {
      const ran = await containing(given);
      assert.deepEqual([ran.steps, ran.warnings], [steps, warning ? [[warning]] : []]);
      assert.match(ran.outcome.text, text);
    });
  }

  it("is reviewed as the call that it is, with what it printed", async () => {
    const content = [{ type: "output", text: "printed", ending: { kind: "exited", code: 2 } }] as const;
    const [request] = (await containing({ settings: CONTAIN, result: { content }, replies: [REJECT] })).asked;
    assert.deepEqual(
      [request.call.tool, request.call.args, request.contained, request.attachment?.editable, request.detour],
      ["execute_command", { command: "regen" }, content, false, undefined],
    );
  });

  it("reads held output in the sandbox only where it is allowed and does nothing else", async () => {
    for (const [command, settings, isContained] of [
      ["cat README.md todo.txt", {}, true],
      ["cat README.md", {}, false],
      ["cat todo.txt", { sandbox: "off" }, false],
      ["cat todo.txt", { ask: ["read(todo.txt)"] }, false],
      ["cat todo.txt > a", { defaultMode: "accept_edits" }, false],
    ] as const) {
      const { project, standIn, call } = scripted({
        hasSandbox: true,
        settings: { ...CONTAIN, ...settings },
        replies: [ONCE],
      });
      const hasOutputAt = (path: string) => path === project.path("todo.txt");
      standIn("execute_command", { hasOutputAt, ...failing(new Error("contained")) });
      assert.equal((await call("execute_command", { command })).text, isContained ? "contained" : "result", command);
    }
  });
});
