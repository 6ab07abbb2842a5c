import assert from "node:assert/strict";
import { createRequire } from "node:module";
import path from "node:path";
import * as vscode from "vscode";
import { assent, configure, project, runAgent, tabs } from "../host/assent";
import { edit, numberedLines, write } from "../support/calls";
import { eventually } from "../support/eventually";
import { ModelServer } from "../support/model-server";
import type { ScriptedCall } from "../support/model-wire";

/**
 * Runs in the extension host. The clock starts when the model has sent the last byte of its call, and stops when Assent
 * issues the diff command, so it includes parsing the reply.
 */
export async function timeDiffs() {
  const model = await ModelServer.start();
  await configure({ model: "openai-compatible/scripted", baseUrl: model.url });

  // Each extension has a `vscode` object of its own.
  const { commands } = createRequire(path.join((await assent()).extensionPath, "package.json"))(
    "vscode",
  ) as typeof vscode;
  const execute = commands.executeCommand;
  let issued: number | undefined;
  commands.executeCommand = (name, ...args) => {
    if (name === "vscode.diff" || name === "vscode.changes") issued ??= performance.now();
    return execute(name, ...args);
  };

  async function time(runs: number, count: number, before: string, call: (file: string) => ScriptedCall) {
    const samples: number[] = [];
    for (let run = 0; run < runs; run++) {
      const files = Array.from({ length: count }, (_, index) => `files-${before.length}-${run}/${index}.txt`);
      for (const file of files) project().write({ [file]: before });
      model.script({ calls: files.map(call) }, { text: "Done." });
      issued = undefined;
      const sent = model.request(0).then(({ closed }) => closed.then(() => performance.now()));
      const finished = runAgent("Change the file.");
      await eventually(() => assert.ok(tabs().some(({ label }) => /proposed/i.test(label))));
      samples.push(issued! - (await sent));
      await vscode.commands.executeCommand("assent.reject");
      await finished;
      await eventually(() => assert.deepEqual(tabs(), []));
    }
    return samples;
  }

  try {
    return {
      edit: await time(15, 1, numberedLines(1000, "old"), (file) => edit(file, "compute(500,", "recompute(500,")),
      rewrite: await time(5, 1, numberedLines(50_000, "old"), (file) => write(file, numberedLines(50_000, "new"))),
      set: await time(5, 200, numberedLines(200, "old"), (file) => edit(file, "compute(100,", "recompute(100,")),
    };
  } finally {
    await model.close();
  }
}
