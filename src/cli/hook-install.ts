import path from "node:path";
import { Terminal } from "../approvers/terminal-io";
import { diffStyle } from "../approvers/terminal-text";
import type { HookHost } from "../bridges/hooks/hosts";
import {
  applyChange,
  outcomeOf,
  planInstall,
  planUninstall,
  thisMachine,
  writeHookLauncher,
  type SettingsChange,
} from "../bridges/hooks/install";
import { hunkLines } from "../workspace/unified-diff";
import { findRipgrep } from "../tools/search/find-ripgrep";
import { asUsage } from "./exit";
import { confirmed } from "./open";
import { print } from "./print";
import { workspaceOf } from "./workspace";

export interface HookFlags {
  readonly project?: boolean;
  readonly yes?: boolean;
}

export async function changeSettings(host: HookHost, connects: boolean, { project, yes }: HookFlags): Promise<void> {
  const machine = thisMachine();
  const target = { host, root: project ? workspaceOf({}).roots[0] : undefined };
  const change = asUsage(() => (connects ? planInstall : planUninstall)(target, machine));
  const isNeeded = change.after !== change.before;
  if (isNeeded) show(change);
  for (const note of change.notes) print(["yellow", note]);
  if (isNeeded && !(await confirmed(new Terminal(), "Make this change?", yes))) return;
  // This bundle lies in dist/.
  const installation = { node: process.execPath, extension: path.dirname(__dirname), ripgrep: findRipgrep() };
  if (connects) await writeHookLauncher(installation, machine.store, machine.platform);
  if (isNeeded) await applyChange(change, machine);
  print(outcomeOf(host, connects, change));
}

function show({ file, before, after }: SettingsChange): void {
  print(["bold", file]);
  for (const line of hunkLines({ path: file, before, after, editable: false })) print([diffStyle(line) ?? "dim", line]);
}
