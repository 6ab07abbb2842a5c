import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { ROOT } from "../../scripts/project";
import { installPeers, ONLY_LOOPBACK } from "../peers/installed";
import { stagedBuild } from "../support/builds";
import { Session } from "../support/session";
import type { Figure, Measurement } from "./measurement";
import { CHECK_RULE, TASKS, type Task } from "./task";

async function inEditor(task: Task): Promise<Figure> {
  const settings = { "assent.defaultMode": "accept_edits", "assent.allow": [CHECK_RULE] };
  const session = await Session.start({ settings });
  try {
    const { editor, model } = session;
    task.layOut(editor.workspace);
    const calls = task.calls(editor.workspace);
    await session.start(...calls);
    await model.request(calls.length);
    const samples = task.roundTimes(editor.workspace, model);
    return { name: `Editor, one round (${task.size})`, unit: "ms", samples };
  } finally {
    await session.close();
  }
}

export const measure: Measurement = async () => {
  await stagedBuild();
  await installPeers();
  const script = [process.execPath, "--require", "tsx", path.join(__dirname, "task.offline.ts")];
  const { stdout } = await promisify(execFile)("bwrap", [...ONLY_LOOPBACK, ...script], { cwd: ROOT });
  const figures = JSON.parse(stdout) as Figure[];
  for (const task of TASKS) figures.push(await inEditor(task));
  return figures;
};
