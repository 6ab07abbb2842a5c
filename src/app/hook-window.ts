import { listen, type Listener } from "../bridges/hooks/listener";
import type { Assent } from "./assent";
import type { HookCalls } from "./hook-calls";

/** Lets hooks reach this front end. What decides their calls loads with the first one. */
export function serveHooks(assent: Assent): Promise<Listener> {
  const { policy, host, storeFolder } = assent;
  const open = async (): Promise<HookCalls> =>
    new (await import("./hook-calls")).HookCalls(policy, host.approver, await assent.backends(), storeFolder);
  let calls: Promise<HookCalls> | undefined;
  return listen(policy.workspace.store, host.roots, async (call, withdrawn) =>
    (await (calls ??= open())).answer(call, withdrawn),
  );
}
