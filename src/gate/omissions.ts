import path from "node:path";
import type { ChangeSet } from "../workspace/change-set";
import { omissionIn } from "../workspace/omissions";
import type { Submission } from "./action";

/** How the first edit that seems to leave text out does so, such as "drops most of a.ts". A person must see it. */
export function omissionOf({ files }: ChangeSet, calls: readonly Submission[]): string | undefined {
  const isOverwrite = calls.some(({ call }) => call.tool === "write_file");
  for (const file of files) {
    const omission = omissionIn(file, isOverwrite);
    if (omission) return `${omission} ${path.basename(file.path)}`;
  }
  return undefined;
}
