import type { Tool } from "../gate/tool";
import { copyFile, deleteFile, editFile, moveFile, writeFile } from "./change-files";
import type { ToolEnvironment } from "./environment";
import { listFiles } from "./list-files";
import { readFile } from "./read-file";
import { glob } from "./search/glob";
import { grep } from "./search/grep";
import { executeCommand } from "./shell/execute-command";

export type { ToolEnvironment };

export function builtInTools(environment: ToolEnvironment): Tool[] {
  const tools = [readFile, listFiles, glob, grep, writeFile, editFile, deleteFile, moveFile, copyFile, executeCommand];
  return tools.map((create) => create(environment));
}
