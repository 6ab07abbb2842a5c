import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import * as z from "zod";
import type { Tool } from "../gate/tool";
import { defineTool } from "./define";
import { pathArgument, type ToolEnvironment } from "./environment";
import { listing } from "./page";

export function listFiles({ workspace }: ToolEnvironment): Tool {
  return defineTool({
    name: "list_files",
    description:
      "List one folder, hidden and ignored entries included. Folders end in / and symbolic links in @. " +
      "To look through subfolders, use glob.",
    schema: z.object({ path: pathArgument("The folder, by default the workspace").optional() }),
    prepare: ({ path }) => ({
      async apply() {
        const entries = await readdir(workspace.locate(path), { withFileTypes: true });
        return listing(entries.map(markedName), "Use glob with a pattern.") || "[The folder is empty.]";
      },
    }),
  });
}

function markedName(entry: Dirent): string {
  if (entry.isSymbolicLink()) return `${entry.name}@`;
  return entry.isDirectory() ? `${entry.name}/` : entry.name;
}
