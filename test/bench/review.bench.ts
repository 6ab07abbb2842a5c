import { command, numberedLines } from "../support/calls";
import { Session } from "../support/session";
import type { Measurement } from "./measurement";

const FILES = 1000;
const RUNS = 5;

/** From the model's last word until the editor has drawn the first change, so reading the draft is counted too. */
export const measure: Measurement = async () => {
  const names = Array.from({ length: FILES }, (_, index) => `src/${index % 20}/file-${index}.ts`);
  const files = Object.fromEntries(names.map((name) => [name, numberedLines(100)]));
  const session = await Session.start({ files, settings: { "assent.sandbox": "preview" } });
  const { editor, model } = session;
  const samples: number[] = [];
  try {
    await editor.switchMode("Draft");
    for (let run = 0; run < RUNS; run++) {
      await session.start(command("perl -pi -e 's/compute\\(50,/recompute(50,/' src/*/*.ts"));
      await (
        await model.request(1)
      ).closed;
      const start = performance.now();
      await editor.page.locator(".multiDiffEntry .char-insert").first().waitFor();
      samples.push(performance.now() - start);
      await editor.tab("of 1,000 files").waitFor();
      await editor.titleButton("Keep Draft for Later").click();
      await editor.tab("Draft #").waitFor({ state: "hidden" });
    }
  } finally {
    await session.close();
  }
  return [{ name: "Open the review of a draft of 1,000 files", unit: "ms", samples, target: 2000 }];
};
