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
  const live = new LiveConfig({ roots: [root], home, store, settings, surface: "editor", environment: process.env });
  const backends = new Backends(live, {
    model: async (name) => (await import("./model-from-variables")).modelFromVariables(live, "", name),
    notify: tell,
  });
  try {
    return await new HookCalls(
      live,
      nobody((message) => tell(message)),
      backends,
      workspaceStore(store, root),
    ).answer(call, signal);
  } finally {
    await backends.close();
  }
}
