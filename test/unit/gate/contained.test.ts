import assert from "node:assert/strict";
import { rehearsalOf } from "../../../src/present/phrases";
import { occasionFor } from "../../../src/gate/rehearsals";
import { unstarted, type PreparedCall, type Rehearsal } from "../../../src/gate/tool";
import type { Mode } from "../../../src/policy/modes";
import { Project } from "../project";
import { meanwhile, ONCE, REJECT, scripted, type Script } from "./scripted-gate";

const DETOUR = meanwhile((_, { detour }) => detour!.take());
const CONTAIN = { sandbox: "contain" };

interface Case extends Script {
  rehearsal?: Partial<Rehearsal>;
  prepared?: Partial<PreparedCall>;
}

/** Runs a command whose rehearsal changes todo.txt. */
async function rehearsing({ rehearsal, prepared, ...script }: Case) {
  const opened = scripted({ hasSandbox: true, ...script });
  const { project, trail } = opened;
  const path = project.path("todo.txt");
  const rehearse = async (): Promise<Rehearsal> => ({
    text: "printed",
    changes: { files: [{ path, before: "one\ntwo\n", after: "new\n", editable: true }] },
    changed: [{ kind: "write", path }],
    apply: async () => (trail.push("wrote"), { text: "", rejected: false }),
    end: async (keepsOutput) => void trail.push(keepsOutput ? "kept" : "dropped"),
    ...rehearsal,
  });
  opened.standIn("execute_command", { rehearse, ...prepared });
  const outcome = await opened.call("execute_command", { command: "regen" });
  return { ...opened, outcome, steps: trail.join(" ").replaceAll(" 1.0", "") };
}

const failing = (error: Error) => ({ rehearse: () => Promise.reject(error) });
const switchingTo = (mode: Mode) => meanwhile(({ policy }) => policy.mode.set(mode));

describe("a call that may run contained", () => {
  const NOTHING = { changed: [], changes: { files: [] } };
  const WRITTEN = "starting wrote kept";
  for (const [name, given, steps, text, warning] of [
    ["is approved", { settings: CONTAIN, replies: [ONCE] }, `contained waiting approved ${WRITTEN}`, /^printed$/],
    [
      "is rejected",
      { settings: CONTAIN, replies: [REJECT] },
      "contained waiting rejected dropped",
      /^printed\nIts changes to 1 path were discarded/,
    ],
    ["changes nothing", { settings: CONTAIN, rehearsal: NOTHING }, "contained kept", /^printed$/],
    [
      "is not tidied up",
      { settings: CONTAIN, rehearsal: { ...NOTHING, end: () => Promise.reject(new Error("busy")) } },
      "contained",
      /^printed$/,
      "The sandbox could not tidy up after a command: busy",
    ],
    ["fails in the sandbox", { settings: CONTAIN, prepared: failing(new Error("lost")) }, "contained", /^lost$/],
    [
      "finds no sandbox",
      { settings: CONTAIN, prepared: failing(unstarted("none")), replies: [REJECT] },
      "contained waiting rejected",
      /rejected/,
    ],
    [
      "cannot be rehearsed",
      { settings: CONTAIN, prepared: { rehearse: undefined }, replies: [ONCE] },
      "waiting approved starting ran",
      /^result$/,
    ],
    [
      "cannot be rehearsed, and is to be contained since it asked",
      {
        prepared: { rehearse: undefined },
        replies: [meanwhile(({ project, policy }) => ((project.userSettings = CONTAIN), policy.refresh())), REJECT],
      },
      "waiting contained waiting rejected",
      /rejected/,
    ],
    [
      "only brings output, and finds no sandbox",
      { settings: { allow: ["run(regen)"] }, prepared: { isOnlyRehearsed: true, ...failing(unstarted("none")) } },
      "allowed",
      /did not start/,
    ],
    [
      "only brings output, which is rejected",
      { settings: { allow: ["run(regen)"] }, prepared: { isOnlyRehearsed: true }, replies: [REJECT] },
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
      { rehearsal: { apply: () => Promise.reject(new Error("stale")) }, replies: [DETOUR, ONCE] },
      "waiting contained waiting approved starting dropped",
      /^printed\n.* stale$/,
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
      const ran = await rehearsing(given);
      assert.deepEqual([ran.steps, ran.warnings], [steps, warning ? [[warning]] : []]);
      assert.match(ran.outcome.text, text);
    });
  }

  it("is reviewed with its command and what it printed, unless it only brings output", async () => {
    const [contained] = (await rehearsing({ settings: CONTAIN, replies: [REJECT] })).asked;
    assert.deepEqual(
      [contained.call.args, contained.attachment?.editable, rehearsalOf(contained)?.printed, contained.detour],
      [{ command: "regen" }, false, "printed", undefined],
    );
    const { asked, outcome } = await rehearsing({
      settings: { allow: ["run(regen)"] },
      prepared: { isOnlyRehearsed: true },
      rehearsal: { changes: { files: [] } },
      replies: [ONCE],
    });
    assert.deepEqual(
      [asked[0].call.args, asked[0].changes, rehearsalOf(asked[0]), outcome.status],
      [{ command: "execute_command" }, undefined, undefined, "done"],
    );
  });

  it("reads held output in the sandbox only where it is allowed and does nothing else", () => {
    const project = new Project();
    const prepared = { apply: async () => "", hasOutputAt: (path: string) => path === project.path("todo.txt") };
    for (const [line, options, occasion] of [
      ["cat README.md todo.txt", {}, "contain"],
      ["cat README.md", {}, undefined],
      ["cat todo.txt", { sandbox: "off" }, undefined],
      ["cat todo.txt", { ask: ["read(todo.txt)"] }, undefined],
      ["cat todo.txt > a", { mode: "accept_edits" }, undefined],
    ] as const) {
      const verdict = project.command(line, { sandbox: "contain", platform: "linux", ...options });
      assert.equal(occasionFor(verdict, prepared), occasion, line);
    }
  });
});
