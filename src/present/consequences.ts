// Whether a call can be undone, and what leaves the machine. docs/reference/undo.md says what undo covers.
import { oneLine, someOf } from "../base/text";
import type { ApprovalRequest } from "../gate/approver";
import { isFile, onlyLooks, runsUnknownCode, type Effect, type HostNeed, type NetworkEffect } from "../policy/effects";
import type { Consequence } from "./request-parts";

export const MAX_HOSTS = 3;
const NETWORK_NEEDS: readonly (HostNeed | undefined)[] = ["network", "packages", "web", "remote"];
/** Undo restores no owner, time or extended attribute. */
const SETS_METADATA = ["chown", "chgrp", "chattr", "chflags", "setfacl", "setfattr", "xattr"];
/** Devices, the kernel's files and git's own records. */
const NO_ORDINARY_FILE = /^\/(dev|proc|sys)\/|\/\.git(\/|$)/;

type Finding = readonly [Consequence["level"], string];

export function consequencesOf(request: ApprovalRequest): Consequence[] {
  const { kind, draft, call, changes, verdict } = request;
  if (kind !== "call" || draft || (call.changed && !changes) || verdict.effects.length === 0) return [];
  // What ran in the sandbox has used the network already, or has not.
  const findings = { undo: undoOf(request), network: call.changed ? undefined : networkOf(request) };
  return (["undo", "network"] as const).flatMap((topic) => {
    const finding = findings[topic];
    return finding ? { topic, level: finding[0], text: finding[1] } : [];
  });
}

export function consequencesText(consequences: readonly Consequence[]): string {
  return consequences.map(({ text }) => `${text}.`).join(" ");
}

function undoOf({
  call,
  verdict: { effects, reasons, inDraft },
  hasUndo,
  isOutside,
}: ApprovalRequest): Finding | undefined {
  if (call.observed) return effects.every(onlyLooks) ? undefined : ["caution", "Cannot be undone"];
  if (effects.every(onlyLooks)) return ["safe", "Changes no file"];
  if (!hasUndo) return ["caution", "Assent cannot undo it"];
  if (call.tool === "kill_process") return ["caution", "Cannot be undone"];
  if (reasons.some(({ isBeyondUndo }) => isBeyondUndo)) return ["caution", "Undo will not cover all of it"];
  if (effects.some(({ kind }) => kind === "send")) return ["caution", "What it sends cannot be taken back"];
  // Another vendor's agent does the work itself.
  if (isOutside || effects.some(isUnknown) || escapesUndo(effects))
    return [effects.some(isForced) ? "caution" : "unknown", "Undo may not cover all of it"];
  // There, a sentence of its own says which copy is written.
  return inDraft ? undefined : ["safe", "Can be undone"];
}

function escapesUndo(effects: readonly Effect[]): boolean {
  const programs = effects.flatMap((effect) => (effect.kind === "run" ? effect.bareWords.slice(0, 1) : []));
  if (programs.some((program) => SETS_METADATA.includes(program))) return true;
  return effects.some((effect) => {
    if (!isFile(effect) || effect.kind === "read") return false;
    if (programs.length > 0 && NO_ORDINARY_FILE.test(effect.path.real)) return true;
    const setsTimeOrMode = programs.includes("touch") || (effect.folder === true && programs.includes("chmod"));
    return effect.kind === "write" && !effect.isNew && setsTimeOrMode;
  });
}

function networkOf({ call, changes, verdict: { effects, reasons } }: ApprovalRequest): Finding {
  const remote = effects.filter((effect) => "host" in effect);
  const isOpen = effects.some(isUnknown) && call.tool !== "kill_process";
  if (remote.length > 0) return ["caution", hostsText(remote, isOpen)];
  if (effects.some((effect) => "needs" in effect && NETWORK_NEEDS.includes(effect.needs)))
    return ["caution", "Uses the network"];
  if (isOpen) return ["unknown", "May use the network"];
  const readsContent = (effect: Effect): boolean => !changes && effect.kind === "read";
  if (reasons.some(({ effect }) => readsContent(effect))) return ["caution", "What it reads may go to the model"];
  return ["safe", effects.some(readsContent) ? "Uses no network" : "Stays on this machine"];
}

function hostsText(remote: readonly NetworkEffect[], isOpen: boolean): string {
  const hosts = [...new Set(remote.map(({ host }) => oneLine(host, 100)))];
  const verb = remote.every(({ kind }) => kind === "send") ? "Sends data to" : "Contacts";
  const mayGoOn = isOpen || remote.some(({ followsRedirects }) => followsRedirects);
  return `${verb} ${someOf(hosts, MAX_HOSTS)}${mayGoOn ? ", and maybe other hosts" : ""}`;
}

function isUnknown(effect: Effect): boolean {
  return runsUnknownCode(effect) || (effect.kind === "tool" && !effect.harmless);
}

function isForced(effect: Effect): boolean {
  return effect.kind === "run" && (effect.destructive?.length ?? 0) > 0;
}
