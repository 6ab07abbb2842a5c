import { isFile } from "../policy/effects";
import type { Admitted } from "./action";
import type { FailedEdit } from "./approver";

export function failedEdit({ call, verdict }: Admitted, status: FailedEdit["status"]): FailedEdit {
  const changed = verdict.effects.filter(isFile).filter(({ kind }) => kind !== "read");
  return { tool: call.tool, paths: [...new Set(changed.map(({ path }) => path.spelled))], status };
}
