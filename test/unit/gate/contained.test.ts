import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import type { Operation } from "../../../src/gate/action";
import type { ContentPart } from "../../../src/gate/outcome";
import type { Mode } from "../../../src/policy/modes";
import { SandboxUnstarted } from "../../../src/sandbox/unstarted";
import { meanwhile, ONCE, REJECT, scripted, type Script } from "./scripted-gate";

const DETOUR = meanwhile((_, { detour }) => detour!.take());
const CONTAIN = { sandbox: "contain" };

interface Case extends Script {
  changesNothing?: boolean;
  content?: readonly ContentPart[];
  prepared?: Partial<Operation>;
}

/** Runs a command that changes todo.txt in the sandbox. */
async function containing({
  changesNothing,
  content = [{ type: "text", text: "printed" }],
  prepared,
  ...script
}: Case) {
  const opened = scripted({ hasSandbox: true, ...script });
  const { project, trail } = opened;
  const apply: Operation["apply"] = async ({ place }) => {
    if (!place) return (trail.push("ran"), "result");
    if (!changesNothing) writeFileSync(`${place.draft.mounted.areas[0]!.base}/todo.txt`, "new\n");
    return { content };
  };
  opened.standIn("execute_command", { isCommand: true, apply, ...prepared });
  const outcome = await opened.call("execute_command", { command: "regen" });
  opened.stop.abort();
  if (project.read("todo.txt") === "new\n") trail.push("written");
  return { ...opened, outcome, steps: trail.join(" ").replaceAll(" 1.0", "") };
}

const failing = (error: Error) => ({ apply: () => Promise.reject(error) });
const switchingTo = (mode: Mode) => meanwhile(({ policy }) => policy.mode.set(mode));

describe("a call that may run contained", () => {
  const WRITTEN = "starting written";
  for (const [name, given, steps, text, warning] of [
    [
      "is approved",
      { settings: CONTAIN, replies: [ONCE] },
      `contained waiting approved ${WRITTEN}`,
      /^printed\nChanged/,
    ],
    [
      "is rejected",
      { settings: CONTAIN, replies: [REJECT] },
      "contained waiting rejected",
      /^printed\nIts changes to 1 path were discarded/,
    ],
    ["changes nothing", { settings: CONTAIN, changesNothing: true }, "contained", /^printed$/],
    ["fails in the sandbox", { settings: CONTAIN, prepared: failing(new Error("lost")) }, "contained", /^lost$/],
    [
      "finds no sandbox",
      { settings: CONTAIN, prepared: failing(new SandboxUnstarted("none")), replies: [REJECT] },
      "contained waiting rejected",
      /rejected/,
    ],
    [
      "cannot run contained",
      { settings: CONTAIN, prepared: { isCommand: false }, replies: [ONCE] },
      "waiting approved starting ran",
      /^result$/,
    ],
    [
      "cannot run contained, and is to be contained since it asked",
      {
        prepared: { isCommand: false },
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
      "allowed waiting rejected",
      /^The user rejected/,
    ],
    [
      "is previewed, and then rejected itself",
      { replies: [DETOUR, DETOUR, REJECT] },
      "waiting contained waiting waiting rejected",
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
      { replies: [DETOUR, (_, { project }) => (project.write({ "todo.txt": "mine\n" }), ONCE)] },
      "waiting contained waiting unwritten",
      /^printed\n.*\n.*todo.txt changed meanwhile/,
      "todo.txt changed meanwhile in a way that conflicts, so nothing was written.",
    ],
    [
      "is previewed until dont_ask",
      { settings: { allow: ["edit(todo.txt)"] }, replies: [DETOUR, switchingTo("dont_ask")] },
      "waiting contained waiting denied",
      /^Denied/,
    ],
    [
      "is previewed until bypass",
      { replies: [DETOUR, switchingTo("bypass_permissions")] },
      `waiting contained waiting allowed ${WRITTEN}`,
      /^printed\nChanged/,
    ],
  ] satisfies [string, Case, string, RegExp, string?][]) {
    it(`${name}: ${steps}`, async () => {
      const ran = await containing(given);
      assert.deepEqual(
        [ran.steps, ran.warnings.flat().map((text) => text.replace(`${ran.project.root}/`, ""))],
        [steps, warning ? [warning] : []],
      );
      assert.match(ran.outcome.text, text);
    });
  }

  it("is reviewed as the call that it is, with what it printed", async () => {
    const content = [{ type: "output", text: "printed", ending: { kind: "exited", code: 2 } }] as const;
    const [request] = (await containing({ settings: CONTAIN, content, replies: [REJECT] })).asked;
    assert.deepEqual(
      [request.call.tool, request.call.args, request.contained, request.attachment?.editable, request.detour],
      ["execute_command", { command: "regen" }, content, false, undefined],
    );
  });
});
