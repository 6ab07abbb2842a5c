import * as z from "zod";
import type { Permit } from "../../gate/action";
import type { Tool } from "../../gate/tool";
import { plural } from "../../base/text";
import { defineTool, type ToolEnvironment } from "../define";
import { firstPage, listedName } from "../page";
import { type FileSearch, filesMatching, type FoundFiles, searchIn } from "./files";
import { ripgrepLines } from "./ripgrep";

const MAX_LINES = 300;

const schema = z.object({
  pattern: z.string().min(1).describe("A regular expression in ripgrep's syntax, matched within one line."),
  path: z.string().describe("The folder or file to search, by default the workspace.").optional(),
  glob: z.string().optional().describe("Search only files that match, such as *.ts or src/**/*.py."),
  literal: z.boolean().optional().describe("Take the pattern as plain text."),
  ignore_case: z.boolean().optional(),
  context: z.int().min(0).max(20).optional().describe("Lines to show before and after each match."),
  files_only: z.boolean().optional().describe("Give only the names of the files that match."),
});
type Args = z.infer<typeof schema>;

export function grep(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "grep",
    description:
      "Search the saved content of files; gives path:line:text. Includes hidden files; leaves out .git, binary " +
      "files, symbolic links, what .gitignore ignores, and secret or restricted files. " +
      "Prefer it to grep or rg in a command, which may need approval.",
    schema,
    prepare: (args) => ({
      apply: async (permit) => report(await searchIn(environment, args.path, permit), args, permit),
    }),
  });
}

async function report(search: FileSearch, args: Args, permit: Permit): Promise<string> {
  // Files are sorted out by name before the search, so nothing below depends on what a hidden file holds.
  const shown = await filesMatching(search, args.glob, permit);
  const found = await matchingLines(search, args, shown);
  const passed = search.oneFile ? 0 : [...shown.keys()].filter((name) => name.includes("\n")).length;
  if (passed > 0) search.notes.add(`[Skipped ${plural(passed, "path")} with a line break. Give such a file as path.]`);
  const lines = firstPage(found, MAX_LINES);
  if (lines.length < found.length) lines.push("[More matches are not shown. Narrow the pattern, path or glob.]");
  if (found.length === 0) lines.push("No matches.");
  return [...lines, ...search.notes].join("\n");
}

/** One line more than is shown, at most. */
async function matchingLines(search: FileSearch, args: Args, readable: FoundFiles): Promise<string[]> {
  const found: { file: string; text: string }[] = [];
  for await (const line of ripgrepLines(search, optionsFor(args, search))) {
    const end = line.indexOf("\0");
    const name = end < 0 ? undefined : readable.get(search.oneFile ? search.operand : line.slice(0, end));
    if (name === undefined) continue;
    const file = listedName(name);
    found.push({ file, text: args.files_only ? file : `${file}:${line.slice(end + 1).replace(/\r$/, "")}` });
    if (found.length > MAX_LINES) break;
  }
  return found.sort((a, b) => a.file.localeCompare(b.file)).map(({ text }) => text);
}

function optionsFor({ pattern, literal, ignore_case, context = 0, files_only }: Args, search: FileSearch): string[] {
  return [
    ...["--null", "--with-filename", "--no-heading", "--line-number", "--crlf"],
    // In output that is read line by line, such a name could pass for another file's.
    "--glob=!*\n*",
    ...["--max-columns=400", "--max-columns-preview"],
    ...(files_only ? ["--max-count=1"] : [`--max-count=${MAX_LINES + 1}`, `--context=${context}`]),
    // A log with one NUL in it counts as binary. Whoever names it wants its lines.
    ...(search.oneFile ? ["--text"] : []),
    ...(literal ? ["--fixed-strings"] : []),
    ...(ignore_case ? ["--ignore-case"] : []),
    `--regexp=${pattern}`,
  ];
}
