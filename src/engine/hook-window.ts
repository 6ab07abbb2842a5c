import { listen, type Listener } from "../bridges/hooks/listener";
import type { Project } from "./project";
import type { HookCalls } from "./hook-calls";

/** Lets hooks reach this front end. What decides their calls loads with the first one. */
export function serveHooks(project: Project): Promise<Listener> {
  const { config, host } = project;
  const open = async (): Promise<HookCalls> =>
    new (await import("./hook-calls")).HookCalls(await project.parts(), host.approver);
  let calls: Promise<HookCalls> | undefined;
  return listen(config.location.store, host.roots, async (call, withdrawn) =>
    (await (calls ??= open())).answer(call, withdrawn),
  );
}
