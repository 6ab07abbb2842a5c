import type { Tool } from "../gate/tool";
import { applyPatch } from "./apply-patch";
import { copyFile, deleteFile, editFile, moveFile, writeFile } from "./change-files";
import type { ToolEnvironment } from "./environment";
import { executeCode } from "./execute-code";
import { keepOutput } from "./keep-output";
import { listFiles } from "./list-files";
import { readFile } from "./read-file";
import { glob } from "./search/glob";
import { grep } from "./search/grep";
import { executeCommand } from "./shell/execute-command";
import { commandOutput, killProcess } from "./shell/job-tools";
import { webTools } from "./web/tools";

export type { ToolEnvironment };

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
    ...(environment.sandbox ? [keepOutput] : []),
  ];
  return [...tools.map((create) => create(environment)), ...webTools()];
}
