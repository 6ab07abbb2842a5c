import { join, nameOf, parentOf } from "../../../policy/places";
import type { Call } from "../../call";
import { isRepositoryHead } from "./work-tree";

/** A bare repository can be committed inside a project, with settings that make even `git log` run a program. */
export function doubtBareRepository(call: Call): void {
  const { findings, folder } = call;
  if (!folder || call.parsed.path.length + call.operands.length === 1) return;
  for (let at = folder.real; nameOf(at) !== ".git"; at = parentOf(at)) {
    const { entries, hidden } = findings.resolver.listing(at);
    const isTop = hidden.includes(".git") || findings.checkouts.has(at);
    const hasHead = entries.some(({ name, kind }) => kind !== "folder" && isRepositoryHead(name));
    const mayGetHead =
      findings.mayPlantRepository || findings.checkouts.has(parentOf(at)) || findings.writes(join(at, "HEAD"));
    if (hasHead || (!isTop && mayGetHead)) {
      call.doubt = "in what may be a bare repository, whose settings can name programs";
      return call.force(at);
    }
    if (isTop || at === parentOf(at)) return;
  }
}
