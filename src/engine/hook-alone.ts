import { existsSync } from "node:fs";
import { Backends } from "../approvers/backends";
import { nobody } from "../approvers/combinations";
import type { HookCall, Reply } from "../bridges/hooks/wire";
import type { ProjectLocation } from "../config/files";
import { LiveConfig } from "../config/live-config";
import { workspaceStore } from "../store/locations";
import { HookCalls } from "./hook-calls";

function tell(message: string, link?: string): void {
  console.error(link === undefined ? message : `${message} ${link}`);
}

/** Decides a call where no window is open. `folders` are the project folder and those above it in the same project. */
export async function answerAlone(
  call: HookCall,
  folders: readonly string[],
  { home, store }: Pick<ProjectLocation, "home" | "store">,
  signal: AbortSignal,
): Promise<Reply> {
  // The same rules hold as when its window was open.
  const root = folders.find((folder) => existsSync(workspaceStore(store, folder))) ?? folders.at(-1)!;
  const settings = { layers: () => [] };
  const config = new LiveConfig({ roots: [root], home, store, settings, surface: "editor", environment: process.env });
  const backends = new Backends(config, {
    model: async (name) => (await import("./model-from-variables")).modelFromVariables(config, "", name),
    notify: tell,
  });
  try {
    const project = { config, backends, storeFolder: workspaceStore(store, root) };
    return await new HookCalls(project, nobody(tell)).answer(call, signal);
  } finally {
    await backends.close();
  }
}
