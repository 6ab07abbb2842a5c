import { z } from "zod";
import type { Proposal } from "../changes/proposal";
import { proposeCopy, proposeDelete, proposeMove } from "../changes/propose-files";
import { proposeEdit, proposeWrite } from "../changes/propose-text";
import type { PreparedCall, Tool } from "../gate/tool";
import { defineTool } from "./define";
import { locate, pathArgument, type ToolEnvironment } from "./environment";

const SOURCE_AND_DESTINATION = z.object({
  src: pathArgument("The existing file"),
  dst: pathArgument("The new path, with the file's name"),
});

async function prepared(proposing: Promise<Proposal>): Promise<PreparedCall> {
  const proposal = await proposing;
  return { changes: proposal.changes, apply: (permit) => proposal.apply(permit) };
}

export function writeFile(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "write_file",
    description:
      "Create a text file, with its folders, or replace all of one. To change part of a file, use edit_file. " +
      "An existing file keeps its encoding, line endings and final newline. " +
      "The user may edit your proposal; the result then shows how.",
    schema: z.object({ path: pathArgument("The file"), content: z.string().describe("The whole text of the file.") }),
    prepare: ({ path, content }) => prepared(proposeWrite(locate(environment, path), content, environment.documents)),
  });
}

export function editFile(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "edit_file",
    description:
      "Replace text in a file. Read the file first. old_string must match exactly, indentation included, and only " +
      "once unless replace_all is set. Write line breaks as \\n: the file keeps its own line endings. " +
      "The user may edit your proposal; the result then shows how.",
    schema: z.object({
      path: pathArgument("The file"),
      old_string: z.string().min(1).describe("The text to replace, without the line numbers that read_file adds."),
      new_string: z.string().describe("What takes its place, literally. Empty to remove it."),
      replace_all: z.boolean().optional().describe("Replace every occurrence."),
    }),
    prepare({ path, old_string: find, new_string: replaceWith, replace_all: all = false }) {
      if (find === replaceWith) throw new Error("old_string and new_string are the same.");
      return prepared(proposeEdit(locate(environment, path), { find, replaceWith, all }, environment.documents));
    },
  });
}

export function deleteFile(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "delete_file",
    description: "Delete one file, not a folder. For a symbolic link, this deletes the link and keeps its target.",
    schema: z.object({ path: pathArgument("The file") }),
    prepare: ({ path }) => prepared(proposeDelete(locate(environment, path), environment.documents)),
  });
}

export function moveFile(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "move_file",
    description:
      "Move or rename one file, not a folder. dst must not exist; its folders are created. " +
      "To change only the case of a name, move the file to a temporary name first.",
    schema: SOURCE_AND_DESTINATION,
    prepare: ({ src, dst }) =>
      prepared(proposeMove(locate(environment, src), locate(environment, dst), environment.documents)),
  });
}

export function copyFile(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "copy_file",
    description: "Copy one file, text or binary, not a folder. dst must not exist; its folders are created.",
    schema: SOURCE_AND_DESTINATION,
    prepare: ({ src, dst }) =>
      prepared(proposeCopy(locate(environment, src), locate(environment, dst), environment.documents)),
  });
}
