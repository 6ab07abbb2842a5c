import { OPTIONS } from "../config/options";
import { MODE_NAMES, MODES } from "../policy/modes";
import { plural } from "../base/text";
import { BYPASS_APPLIES } from "../present/draft";
import { failure } from "./exit";
import type { Flags } from "./flags";
import { open, type OpenProject } from "./open";
import { Session } from "./session";

const HELP =
  "/mode NAME switches the mode. /review reviews a draft that waits. /compact summarises the conversation. Ctrl-C stops the agent. /exit or Ctrl-D ends the chat.";

export async function chat(words: readonly string[], flags: Flags): Promise<void> {
  const opened = open(flags, { takesFollowUps: true });
  const { terminal } = opened;
  if (!terminal.isInteractive) throw failure("A chat needs a terminal. Without one, use: assent run");
  const session = await Session.start(opened, flags);
  terminal.keyboard.takesMessages = true;
  const history: string[] = [];
  const next = (): Promise<string | undefined> =>
    terminal.keyboard.message({ lines: [[]], prompt: () => `${MODES[session.mode].label} > `, history });
  terminal.say(["dim", HELP]);
  try {
    for (let typed = words.join(" ") || (await next()); typed !== undefined; typed = await next()) {
      const [, command, argument = ""] = /^\/([a-z]+)(?:\s+(.*))?$/i.exec(typed.trim()) ?? [];
      if (command === "exit" || command === "quit") break;
      if (command === "mode") await switchMode(opened, argument, session);
      else if (command === "review" && !session.mayHaveDraft) terminal.say("No draft waits in this chat.");
      else if (command && command !== "review" && command !== "compact") terminal.say(HELP);
      else if (typed.trim()) {
        const {
          status,
          error = "Stopped.",
          draft,
        } = await (command === "compact" ? session.compact() : command ? session.review() : session.send(typed));
        if (status !== "done") terminal.say([status === "failed" ? "red" : "yellow", error]);
        if (draft?.status === "waiting")
          terminal.say(["dim", "The draft waits. A message goes on in it, and /review reviews it."]);
        if (session.jobs > 0)
          terminal.say(["dim", `${plural(session.jobs, "background job")} running, until the chat ends.`]);
        if (session.signal === "SIGINT") session.signal = undefined;
        if (session.signal) break;
      }
    }
    process.exitCode = session.signalCode;
  } finally {
    await session.close();
  }
}

async function switchMode({ project, terminal }: OpenProject, name: string, session: Session): Promise<void> {
  if (name === "")
    return terminal.say(`The mode is ${MODES[session.mode].label}. /mode takes ${MODE_NAMES.join(", ")}.`);
  const { data: mode, error } = OPTIONS.defaultMode.schema().safeParse(name);
  if (!mode) return terminal.say(["yellow", `${error.issues[0]!.message}.`]);
  if (mode === "bypass_permissions") {
    const lead = session.hasUnreviewedWork ? `${BYPASS_APPLIES} ` : "";
    if (!(await terminal.confirm(`${lead}Allow all that no deny rule stops?`))) return;
  }
  project.config.mode.set(mode);
  if (session.hasUnreviewedWork && mode !== "draft" && mode !== "bypass_permissions")
    terminal.say(["dim", "The run stays in its draft until you apply or discard that."]);
}
