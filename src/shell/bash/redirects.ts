import type { HereDoc, Redirect, Redirection } from "unbash";
import { COMPUTED } from "../../policy/words";
import type { Stream } from "../call";
import { unfollowed, type Frame } from "./frame";
import { assignedText, expandWord, textOf } from "./words";
import type { State } from "./state";

export interface Redirected {
  readonly input: Stream | undefined;
  /** What the command prints may not be what comes out. */
  readonly divertsOutput: boolean;
  /** A file may fail to open, and then the command does not run. */
  readonly mayFail: boolean;
  /** The files whose content is replaced by what the command prints. */
  readonly overwritten: readonly string[];
}

export function applyRedirects(redirects: readonly Redirection[], state: State, frame: Frame): Redirected {
  let [input, divertsOutput, mayFail] = [frame.input, false, false];
  const overwritten: string[] = [];
  for (const redirect of redirects) {
    const { descriptor, operator } = redirect;
    if (descriptor?.type === "FileDescriptorVariable") unfollowed(frame, redirect);
    const isInput = operator.startsWith("<");
    const number = descriptor?.type === "FileDescriptor" ? descriptor.value : Number(!isInput);
    // On Linux, writing to /dev/stdout opens that file anew, even if it was opened for reading.
    if (isInput && (number === 1 || number === 2)) unfollowed(frame, redirect);
    let text: string | undefined;
    if (redirect.type === "HereDoc") text = hereDocument(redirect, state, frame);
    else if (!redirect.target) unfollowed(frame, redirect);
    else if (redirect.type === "HereString") text = `${assignedText(redirect.target, state, frame)}\n`;
    else {
      const targets = expandWord(redirect.target, state, frame);
      mayFail = open(redirect, targets, state, frame) || mayFail;
      if (number === 1 && /^(>\|?|&>)$/.test(operator)) overwritten.push(...targets);
    }
    if (number === 0) input = text;
    if (number === 1 || (operator === ">&" && redirect.target?.value !== "2")) divertsOutput = true;
  }
  return { input, divertsOutput, mayFail, overwritten };
}

/** Returns whether opening may fail. */
function open(redirect: Redirect, targets: readonly string[], state: State, frame: Frame): boolean {
  const { operator } = redirect;
  const { findings } = frame;
  for (const target of targets) {
    if (operator.endsWith("&") && /^(\d+-?|-)$/.test(target)) {
      if (operator === "<&" || !/^[12-]$/.test(target)) unfollowed(frame, redirect);
    } else if (/^\/dev\/(tcp|udp)\//.test(target)) findings.opaque("opens a network connection", "network");
    else {
      if (operator.startsWith("<")) findings.file("read", target, state.folder);
      if (operator !== "<") findings.file("write", target, state.folder);
    }
  }
  return targets.length !== 1 || !(targets[0] === "/dev/null" || (operator === ">&" && /^[12]$/.test(targets[0]!)));
}

function hereDocument(document: HereDoc, state: State, frame: Frame): string {
  const { delimiter, body, closing, operator } = document;
  const { findings } = frame;
  if (!delimiter || !closing) return unfollowed(frame, document);
  if (frame.inSubstitution && findings.resolver.platform.bsd && !isBalanced(body.text)) {
    findings.opaque(
      "has a here-document with unpaired quotes or brackets inside $(…), which the bash of macOS misreads",
    );
  }
  const text = delimiter.quoted ? body.text : textOf({ parts: body.parts, value: body.text }, state, frame);
  if (!delimiter.quoted && body.text.includes("\\")) return COMPUTED;
  return operator === "<<-" ? text.replace(/^\t+/gm, "") : text;
}

/** Bash 3.2 finds the end of `$(…)` by counting brackets outside quotes, here-documents included. */
function isBalanced(text: string): boolean {
  const readings = [text, text.replace(/(^|\s)#.*/g, "")];
  return readings.every((reading) => {
    let depth = 0;
    const outsideQuotes = reading.replace(/\\.|'[^']*'|"(?:[^"\\$`]|\\.)*"|`[^`\\]*`/gs, "");
    for (const char of outsideQuotes) {
      depth += char === "(" ? 1 : char === ")" ? -1 : 0;
      if (depth < 0 || "'\"`".includes(char)) return false;
    }
    return depth === 0 && !reading.includes("$'");
  });
}
