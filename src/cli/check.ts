import { createChecker } from "../check/checker";
import { checkerOptions } from "../config/checker-options";
import { LiveConfig } from "../config/live-config";
import { oneLine } from "../base/text";
import { explain } from "../policy/verdict";
import { sandboxFolder } from "../store/locations";
import { failure } from "./exit";
import type { Flags } from "./flags";
import { print, printJson, tell } from "./print";
import { requireLoaded, tellUnreviewed, workspaceOf } from "./workspace";

const COLOURS = { allow: "green", contain: "cyan", ask: "yellow", deny: "red" } as const;

export async function check(command: string, flags: Flags): Promise<void> {
  if (command.trim() === "") throw failure("The command is empty.");
  const config = new LiveConfig(workspaceOf(flags));
  requireLoaded(config);
  for (const warning of config.warnings) tell(["yellow", warning]);
  tellUnreviewed(config);
  const call = { tool: "execute_command", args: { command, cwd: process.cwd() } };
  const { store, roots } = config.location;
  const mode = config.mode.current;
  const isContained = config.get("sandbox") === "contain" || mode === "draft";
  const probe = isContained
    ? await (await import("../sandbox/probe")).probeSandbox(sandboxFolder(store), roots)
    : undefined;
  const verdict = createChecker({ ...checkerOptions(config, mode, config.entries, probe?.backEnd), mode }).check(call);
  if (flags.json) return printJson(verdict);
  const { decision, risk, reasons, always } = verdict;
  print([COLOURS[decision], decision], ` (${risk} risk)`);
  for (const reason of new Set(reasons.map(explain))) print(`  ${oneLine(reason, 500)}`);
  if (always.length > 0) print(`Approve always would save ${always.join(", ")}`);
}
