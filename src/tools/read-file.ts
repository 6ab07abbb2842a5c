import * as z from "zod";
import { cellsOf, NOTEBOOK_HELP, outputsOf } from "../workspace/notebook";
import { exists, textOf } from "../workspace/snapshot";
import type { Tool } from "../gate/tool";
import { defineTool, type ToolEnvironment } from "./define";
import { imageContent } from "./image";
import { firstPage } from "./page";

const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 2000;

export function readFile({ workspace }: ToolEnvironment): Tool {
  return defineTool({
    name: "read_file",
    description:
      "Read a text file or an image as it is in your workspace, unsaved edits included. Each line starts with its number and a tab, " +
      `which are not part of the file. Gives up to ${MAX_LINES} lines; page through a longer file with offset, ` +
      `or find the place with grep first. ${NOTEBOOK_HELP}`,
    schema: z.object({
      path: z.string(),
      offset: z.int().min(0).optional().describe("The first line to read, counted from 1."),
      limit: z.int().min(1).optional().describe("How many lines."),
    }),
    prepare: ({ path, offset = 1, limit = MAX_LINES }) => ({
      async apply({ verdict }) {
        const file = await workspace.read(path, verdict.effects);
        if (!exists(file)) throw new Error(`${file.path} does not exist.`);
        const { state } = file;
        const image = file.text === undefined && state.kind === "file" && imageContent(file.path, state.bytes);
        if (image) return { content: image };
        const cells = cellsOf(file.path, file.text);
        const text = cells === undefined ? textOf(file) : cells + outputsOf(textOf(file));
        return numberedPage(text, Math.max(offset, 1), Math.min(limit, MAX_LINES));
      },
    }),
  });
}

function numberedPage(text: string, first: number, limit: number): string {
  if (text === "") return "[The file is empty.]";
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  if (first > lines.length) throw new Error(`The file ends at line ${lines.length}.`);
  const wanted = lines.slice(first - 1, first - 1 + limit).map((line, index) => `${first + index}\t${shorten(line)}`);
  const page = firstPage(wanted, limit);
  const last = first + page.length - 1;
  if (last < lines.length) page.push(`[Lines ${first}-${last} of ${lines.length}. Continue with offset ${last + 1}.]`);
  return page.join("\n");
}

function shorten(line: string): string {
  const excess = line.length - MAX_LINE_LENGTH;
  return excess > 0 ? `${line.slice(0, MAX_LINE_LENGTH).toWellFormed()}[${excess} more characters]` : line;
}
