import * as z from "zod";
import type { FileTool } from "../gate/tool";
import { defineFileTool, type ToolEnvironment } from "./define";

const SOURCE_AND_DESTINATION = z.object({
  src: z.string(),
  dst: z.string().describe("The new path, with the file's name."),
});

export function writeFile({ workspace }: ToolEnvironment): FileTool {
  return defineFileTool({
    name: "write_file",
    description:
      "Create a text file, with its folders, or replace all of one. To change part of a file, use edit_file. " +
      "An existing file keeps its encoding, line endings and final newline. " +
      "The user may edit your proposal; the result then shows how.",
    schema: z.object({ path: z.string(), content: z.string() }),
    stage: ({ path, content }, stage) => stage.write(workspace.locate(path), content),
  });
}

export function editFile({ workspace }: ToolEnvironment): FileTool {
  return defineFileTool({
    name: "edit_file",
    description:
      "Replace text in a file. Read the file first. old_string must match exactly, indentation included, and only " +
      "once unless replace_all is set. Write line breaks as \\n: the file keeps its own line endings. " +
      "The user may edit your proposal; the result then shows how.",
    schema: z.object({
      path: z.string(),
      old_string: z.string().min(1).describe("The text to replace, without the line numbers that read_file adds."),
      new_string: z.string().describe("What takes its place, literally. Empty to remove it."),
      replace_all: z.boolean().optional().describe("Replace every occurrence."),
    }),
    stage({ path, old_string: find, new_string: replaceWith, replace_all: all = false }, stage) {
      if (find === replaceWith) throw new Error("old_string and new_string are the same.");
      return stage.edit(workspace.locate(path), { find, replaceWith, all });
    },
  });
}

export function deleteFile({ workspace }: ToolEnvironment): FileTool {
  return defineFileTool({
    name: "delete_file",
    description: "Delete one file, not a folder. For a symbolic link, this deletes the link and keeps its target.",
    schema: z.object({ path: z.string() }),
    stage: ({ path }, stage) => stage.delete(workspace.locate(path)),
  });
}

export function moveFile({ workspace }: ToolEnvironment): FileTool {
  return defineFileTool({
    name: "move_file",
    description:
      "Move or rename one file, not a folder. dst must not exist; its folders are created. " +
      "To change only the case of a name, move the file to a temporary name first.",
    schema: SOURCE_AND_DESTINATION,
    stage: ({ src, dst }, stage) => stage.move(workspace.locate(src), workspace.locate(dst)),
  });
}

export function copyFile({ workspace }: ToolEnvironment): FileTool {
  return defineFileTool({
    name: "copy_file",
    description: "Copy one file, text or binary, not a folder. dst must not exist; its folders are created.",
    schema: SOURCE_AND_DESTINATION,
    stage: ({ src, dst }, stage) => stage.copy(workspace.locate(src), workspace.locate(dst)),
  });
}
