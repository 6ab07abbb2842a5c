import { oneLine, visible } from "../../base/text";
import { STATES, verbOf } from "../../gate/gravity";
import { lineCounts } from "../../present/line-counts";
import type { FileChange } from "../../workspace/change-set";
import { listedFiles, shownName } from "../review/request-files";
import type { Waiting } from "../review/waiting";
import type { ShownFile, ShownRequest } from "./request-protocol";

export function shownRequest(waiting: Waiting, front: string | undefined, title: string | undefined): ShownRequest {
  const { request, summary, facts, choices, rejectedFiles } = waiting;
  return {
    id: request.id,
    kind: request.draft ? "draft" : request.kind,
    run: title && oneLine(title, 60),
    calls: request.run === front ? request.callIds : [],
    spoken: visible(summary.text),
    call: summary.call,
    lines: summary.lines.map(visible),
    facts,
    isSecondLook: request.draft?.sinceLastLook !== undefined,
    hasDiff: (request.changes?.files.length ?? 0) > 0,
    choices: choices.map(({ label }) => label),
    files: listedFiles(waiting.revision.request).map((change) => shownFile(change, !rejectedFiles.has(change.path))),
  };
}

function shownFile(change: FileChange, accepted: boolean): ShownFile {
  const { path, movedFrom, note, isOptional } = change;
  const notes = [movedFrom !== undefined && `from ${shownName(movedFrom)}`, note].filter(Boolean);
  return {
    path,
    name: shownName(path),
    state: isOptional ? undefined : STATES[verbOf(change)],
    note: visible(notes.join(", ")),
    counts: isOptional ? undefined : lineCounts([change]),
    isOptional,
    accepted,
  };
}
