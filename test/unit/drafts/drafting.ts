import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import path from "node:path";
import type { Conversation } from "../../../src/engine/conversation";
import type { Answer, ApprovalRequest } from "../../../src/gate/approver";
import { command } from "../../support/calls";
import type { Files } from "../../support/folder";
import type { ScriptedCall } from "../../support/model-wire";
import { DONE, openWindow, useModel, type Options } from "../agent/agent";
import { Project } from "../project";

export const APPLY: Answer = { choice: "once" };
export const KEEP: Answer = { choice: "reject" };

/** More than a draft copies, so that the folder is shared. */
export const DEPENDENCIES = Object.fromEntries(
  Array.from({ length: 320 }, (_, at) => [`node_modules/p${at % 4}/f${at}.js`, `module.exports = ${at};\n`]),
);

export function gitIn(folder: string, ...words: string[]) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"];
  return execFileSync("git", [...identity, ...words], { cwd: folder, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

/** A repository with one commit on main, whose person has chosen Draft mode. */
export function repository(files: Files = {}) {
  const project = new Project({ ".gitignore": ".env\nnode_modules/\ndist/\n", ...files });
  project.home.write({ ".gitconfig": "[user]\nname = Me\nemail = me@example.com\n" });
  project.userSettings = { defaultMode: "draft" };
  for (const name of [".git", "away", "alias"]) rmSync(project.path(name), { recursive: true, force: true });
  const git = (...words: string[]) => gitIn(project.root, ...words);
  git("init", "-b", "main");
  git("add", ".");
  git("commit", "-m", "Start");
  return Object.assign(project, { git });
}

export type Reply = Answer | ((request: ApprovalRequest) => Answer | Promise<Answer>);
/** A command line, or any other call. A list of them is one turn of the agent. */
type Step = string | ScriptedCall;

export const background = (command: string) => ({ tool: "execute_command", input: { command, background: true } });

export const namesIn = ({ changes }: Pick<ApprovalRequest, "changes">, root: string) =>
  changes!.files.map((file) => path.relative(root, file.path)).sort();

/** Runs agents that are closed after each test of the suite. */
export function useDrafting() {
  const model = useModel();
  const opened: Conversation[] = [];
  afterEach(() => opened.splice(0).forEach((conversation) => conversation.close()));

  /** A window whose person gives these replies in turn. */
  function open(project: Project, replies: Reply[] = [], options: Options = {}) {
    const ask = async (request: ApprovalRequest) => {
      const reply = replies.shift() ?? assert.fail(`It asked about ${JSON.stringify(request.call.args)}.`);
      return typeof reply === "function" ? reply(request) : reply;
    };
    const window = openWindow(model.playing(), { project, ask, ...options });
    const [outputs, notices]: [string[], string[]] = [[], []];
    let conversation: Conversation | undefined;
    const adopt = (given: Conversation) => {
      opened.push((conversation = given));
      given.on("event", (event) => event.type === "notice" && notices.push(event.text));
      return given.on("event", (event) => event.type === "outcome" && outputs.push(event.outcome.text));
    };
    /** Gives the agent a task, for which it takes these steps; and further ones in each later round. */
    async function work(...rounds: Step[][]) {
      const turn = (step: Step) => ({ calls: [typeof step === "string" ? command(step) : step] });
      const scripted = model.playing(...rounds.flatMap((steps) => [...steps.map(turn), DONE]));
      outputs.length = 0;
      return (conversation ?? adopt(await window.assent.start("Do it."))).send({ text: "Do it." }, scripted);
    }
    const reopen = async (id: string) => adopt(await window.assent.open(id));
    return { ...window, outputs, notices, work, adopt, reopen, conversation: () => conversation! };
  }
  return { model, open };
}
