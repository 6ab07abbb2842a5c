import assert from "node:assert/strict";
import path from "node:path";
import { replay } from "../../src/engine/replay";
import { createChecker } from "../../src/check/checker";
import { LiveConfig } from "../../src/config/live-config";
import { DecisionLog } from "../../src/log";
import { workspaceStore } from "../../src/store/locations";
import { command, edit, read } from "../support/calls";
import { decided } from "../support/decided";
import { startEditor, type Editor } from "../support/editor";
import type { Measurement } from "./measurement";

const CALLS = 100_000;

/** Returns what each record took. */
function fill(log: DecisionLog, root: string, home: string): number[] {
  const checker = createChecker({ roots: [root], home });
  const kinds = Array.from({ length: 500 }, (_, at) => [
    read(`src/part${at}/index.ts`),
    edit(`src/part${at}/index.ts`, "a", "b"),
    command(`npm test -- part${at}`),
    command(`git add src/part${at} && git commit -m "Change part ${at}"`),
  ])
    .flat()
    .map((call) => decided(checker, call));
  return Array.from({ length: CALLS }, (_, at) => {
    const start = performance.now();
    log.record({ ...kinds[at % kinds.length]!, id: `call ${at}` });
    return performance.now() - start;
  });
}

/** From the click on the view's header to its first row, with none of its code loaded yet. */
async function openHistory(editor: Editor): Promise<number> {
  const header = editor.page.locator(".sidebar .pane-header", { hasText: "History" });
  const time = await header.evaluate(async (element: HTMLElement) => {
    const start = performance.now();
    element.click();
    while (!element.parentElement!.querySelector(".monaco-list-row")) await new Promise(requestAnimationFrame);
    return performance.now() - start;
  });
  await header.locator(".twisty-container").click();
  return time;
}

export const measure: Measurement = async () => {
  const editor = await startEditor();
  const [root, home] = [editor.workspace.root, editor.profile.home];
  try {
    const store = path.join(home, ".assent");
    const storeFolder = workspaceStore(store, root);
    const records = fill(new DecisionLog(storeFolder), root, home);

    const opened: number[] = [];
    await editor.palette("Assent: Focus on Conversation View");
    for (let run = 0; run < 5; run++) {
      await editor.reload();
      await editor.page.frameLocator("iframe.webview").frameLocator("#active-frame").getByRole("textbox").waitFor();
      opened.push(await openHistory(editor));
    }

    const policy = new LiveConfig({ roots: [root], home, store, settings: { layers: () => [] } });
    const replays: number[] = [];
    for (let run = 0; run < 3; run++) {
      const start = performance.now();
      const { total, changed } = await replay(
        { config: policy, storeFolder },
        { add: { list: "allow", rule: "edit(src/**)" } },
      );
      replays.push(performance.now() - start);
      assert.deepEqual([total, changed.length], [CALLS, CALLS / 4]);
    }
    return [
      { name: "Log one call", unit: "ms", samples: records, target: 1 },
      { name: "Open History at 100,000 calls", unit: "ms", samples: opened, target: 300 },
      { name: "Replay 100,000 calls", unit: "ms", samples: replays, target: 10_000 },
    ];
  } finally {
    await editor.close();
  }
};
