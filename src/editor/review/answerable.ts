import type { Answer, ApprovalRequest, Detour } from "../../gate/approver";

/** A waiting request, as its buttons and menus see it. */
export interface Answerable {
  readonly request: ApprovalRequest;
  readonly rejectedFiles: ReadonlySet<string>;
  readonly offersAlways: boolean;
  answer(answer: Answer): void;
  takeDetour(kind: Detour["kind"]): void;
  setRejected(files: ReadonlyMap<string, boolean>): void;
  hold(): void;
  showAll(): unknown;
  showDetails(): unknown;
  showAttachment(): unknown;
}
