import { startEditor } from "../support/editor";
import { required, runInHost } from "../support/in-host";
import type { Measurement } from "./measurement";

const RUNS = 7;

/** VS Code's own figure, from Show Running Extensions: loading the code and calling `activate`, in a new process. */
async function activationTimes(): Promise<number[]> {
  const editor = await startEditor();
  try {
    const samples: number[] = [];
    for (let run = 0; run < RUNS; run++) {
      if (run > 0) await editor.reload();
      await editor.palette("Developer: Show Running Extensions");
      const row = editor.page.locator(".runtime-extensions-editor .monaco-list-row", { hasText: "Assent" });
      const text = await row.locator(".activation-time", { hasText: /\d+ms/ }).innerText();
      samples.push(Number(/(\d+)ms/.exec(text)?.[1]));
    }
    return samples;
  } finally {
    await editor.close();
  }
}

export const measure: Measurement = async () => {
  const samples = await activationTimes();
  const loaded = await runInHost<string[]>(`${required("test/host/assent.ts")}.loadedModelBundles()`);
  return [
    { name: "Activation", unit: "ms", samples, target: 50 },
    { name: "Bundles with a model SDK loaded at activation", unit: "files", samples: [loaded.length], target: 0 },
  ];
};
