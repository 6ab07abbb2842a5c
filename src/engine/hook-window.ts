import { listen, type Listener } from "../bridges/hooks/listener";
import type { Project } from "./project";
import type { HookCalls } from "./hook-calls";

/** Lets hooks reach this front end. What decides their calls loads with the first one. */
export function serveHooks(assent: Project): Promise<Listener> {
  const { config: policy, host, storeFolder } = assent;
  const open = async (): Promise<HookCalls> =>
    new (await import("./hook-calls")).HookCalls(policy, host.approver, await assent.backends(), storeFolder);
  let calls: Promise<HookCalls> | undefined;
  return listen(policy.location.store, host.roots, async (call, withdrawn) =>
    (await (calls ??= open())).answer(call, withdrawn),
  );
}
