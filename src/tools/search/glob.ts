import * as z from "zod";
import type { Tool } from "../../gate/tool";
import { defineTool } from "../define";
import { pathArgument, type ToolEnvironment } from "../environment";
import { listing } from "../page";
import { filesMatching, searchIn } from "./files";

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
      path: pathArgument("The folder to search, by default the workspace").optional(),
    }),
    prepare: ({ pattern, path }) => ({
      async apply(permit) {
        const search = await searchIn(environment, path, permit.signal);
        const shown = await filesMatching(search, pattern, permit);
        const names = listing([...shown.values()], "Narrow the pattern or the path.");
        return [names || "No files match.", ...search.notes].join("\n");
      },
    }),
  });
}
