import type { Tool } from "../gate/tool";
import { applyPatch } from "./apply-patch";
import { copyFile, deleteFile, editFile, moveFile, writeFile } from "./change-files";
import type { ToolEnvironment } from "./define";
import { executeCode } from "./execute-code";
import { keepOutput } from "./keep-output";
import { glob, listFiles } from "./list-files";
import { readFile } from "./read-file";
import { grep } from "./search/grep";
import { commandOutput, executeCommand, killProcess } from "./shell/execute-command";
import { webTools } from "./web/tools";

export function builtInTools(environment: ToolEnvironment): Tool[] {
  const tools = [
    readFile,
    listFiles,
    glob,
    grep,
    writeFile,
    editFile,
    applyPatch,
    deleteFile,
    moveFile,
    copyFile,
    executeCommand,
    commandOutput,
    killProcess,
    executeCode,
    ...(environment.hasSandbox ? [keepOutput] : []),
  ];
  return [...tools.map((create) => create(environment)), ...webTools()];
}
