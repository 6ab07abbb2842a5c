import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import * as z from "zod";
import { filesMatching, searchIn } from "./search/files";
import type { Tool } from "../gate/tool";
import { defineTool, type ToolEnvironment } from "./define";
import { listing } from "./page";

export function listFiles({ workspace }: ToolEnvironment): Tool {
  return defineTool({
    name: "list_files",
    description:
      "List one folder, hidden and ignored entries included. Folders end in / and symbolic links in @. " +
      "To look through subfolders, use glob.",
    schema: z.object({ path: z.string().describe("The folder, by default the workspace.").optional() }),
    prepare: ({ path }) => ({
      async apply({ verdict }) {
        const folder = workspace.locate(path);
        const entries =
          workspace.draftDisk(verdict.effects)?.list(folder) ?? (await readdir(folder, { withFileTypes: true }));
        return listing(entries.map(markedName), "Use glob with a pattern.") || "[The folder is empty.]";
      },
    }),
  });
}

function markedName(entry: Dirent): string {
  if (entry.isSymbolicLink()) return `${entry.name}@`;
  return entry.isDirectory() ? `${entry.name}/` : entry.name;
}

export function glob(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "glob",
    description:
      "Find files by name. Includes hidden files; leaves out .git, symbolic links, what .gitignore ignores, " +
      "and secret or restricted files. Prefer it to find or ls in a command.",
    schema: z.object({
      pattern: z
        .string()
        .min(1)
        .describe("Such as src/**/*.{ts,tsx}, relative to path. Without a slash, it matches names at any depth."),
      path: z.string().describe("The folder to search, by default the workspace.").optional(),
    }),
    prepare: ({ pattern, path }) => ({
      async apply(permit) {
        const search = await searchIn(environment, path, permit);
        const shown = await filesMatching(search, pattern, permit);
        const names = listing([...shown.values()], "Narrow the pattern or the path.");
        return [names || "No files match.", ...search.notes].join("\n");
      },
    }),
  });
}
