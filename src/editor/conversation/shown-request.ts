import { oneLine, visible } from "../../base/text";
import { fileLabel } from "../../present/actions";
import { listedFiles, shownName } from "../review/request-files";
import type { Waiting } from "../review/waiting";
import type { ShownRequest } from "./request-protocol";

export function shownRequest(waiting: Waiting, front: string | undefined, title: string | undefined): ShownRequest {
  const { request, summary, facts, choices, rejectedFiles } = waiting;
  return {
    id: request.id,
    kind: request.draft ? "draft" : request.kind,
    run: title && oneLine(title, 60),
    calls: request.run === front ? request.callIds : [],
    lines: summary.lines.map(visible),
    facts,
    isSecondLook: request.draft?.sinceLastLook !== undefined,
    hasDiff: (request.changes?.files.length ?? 0) > 0,
    choices: choices.map(({ label }) => label),
    files: listedFiles(request).map((change) => ({
      path: change.path,
      label: visible(fileLabel(change, shownName, !change.isOptional)),
      isOptional: change.isOptional,
      accepted: !rejectedFiles.has(change.path),
    })),
  };
}
