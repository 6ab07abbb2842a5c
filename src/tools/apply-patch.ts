import * as z from "zod";
import { applyHunks } from "../workspace/hunks";
import type { Stage } from "../workspace/stage";
import { type FilePatch, type Hunk, parsePatch } from "../check/patch";
import type { FileTool } from "../gate/tool";
import { messageOf } from "../base/errors";
import { defineFileTool, type ToolEnvironment } from "./define";

const DESCRIPTION = `Add, change, move and delete text files in one step. If any part does not fit, nothing is changed.
*** Begin Patch
*** Add File: path
+each line
*** Update File: path
*** Move to: new path (optional)
@@ an earlier line, such as the function's first (optional)
 context
-old line
+new line
*** Delete File: path
*** End Patch
Give each hunk about three lines of context, copied exactly, so that it fits in one place only. A unified diff works too.
The user may edit or reject single files; the result then says so.`;

function unmasked(hunks: readonly Hunk[], unmask: (text: string) => string): Hunk[] {
  return hunks.map((hunk) => {
    const lines = hunk.lines.map((line) => ({ ...line, text: unmask(line.text) }));
    return { ...hunk, anchors: hunk.anchors.map(unmask), lines };
  });
}

export function applyPatch({ workspace }: ToolEnvironment): FileTool {
  async function stageFile(file: FilePatch, stage: Stage): Promise<void> {
    const path = workspace.locate(file.path);
    if (file.kind === "add") return stage.create(path, file.text);
    if (file.kind === "delete") return stage.delete(path);
    if (file.movedTo !== undefined) await stage.move(path, workspace.locate(file.movedTo));
    const target = workspace.locate(file.movedTo ?? file.path);
    if (file.hunks.length > 0)
      await stage.rewrite(target, (text, unmask) => applyHunks(text, unmasked(file.hunks, unmask)));
  }

  return defineFileTool({
    name: "apply_patch",
    description: DESCRIPTION,
    schema: z.object({ patch: z.string() }),
    async stage({ patch }, stage) {
      for (const file of parsePatch(patch)) {
        await stageFile(file, stage).catch((cause: unknown) => {
          throw new Error(`No part of the patch was applied. ${file.path}: ${messageOf(cause)}`, { cause });
        });
      }
    },
  });
}
