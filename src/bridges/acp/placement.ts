import type { Transcript } from "../../agent/transcript";
import { orUndefined } from "../../base/errors";
import { realPathOf } from "../../base/files";
import type { AgentContext } from "../../gate/context";
import { Gate } from "../../gate/gate";
import type { BackEnd } from "../../policy/modes";
import { hasOwnLoopback } from "../../sandbox/portable/settings";
import type { Draft } from "../../workspace/draft/draft";
import { isConnected, thisMachine } from "../hooks/install";
import { DraftSite } from "./draft-site";
import type { Needs } from "./needs";
import { type Profile, profileOf } from "./presets";
import { isRunningOut, renewSignIn } from "./renewal";
import { AgentSession } from "./session";
import { hostSite } from "./site";

/** Keeps an agent's process where the run's files are: in the draft's sandbox, or on the host. It lasts from turn to turn. */
export class Placement {
  /** Only where the process was started in the sandbox. */
  site: DraftSite | undefined;
  private session: AgentSession | undefined;
  /** The sign-in for whose renewal the process in the sandbox is ended. */
  private renewable: Pick<Needs, "signedInUntil"> = {};
  private unwatch: (() => void) | undefined;
  private closing: Promise<void> = Promise.resolve();

  constructor(private readonly transcript: Transcript) {}

  /** The session that runs, or one that is still to be opened. */
  async sessionFor(context: AgentContext): Promise<AgentSession> {
    const { policy, workspace, signal } = context;
    const { entries, location } = policy.config;
    signal.throwIfAborted();
    // It ends before the draft is made or given up, so that no write of its falls between the two.
    if (!this.mayStay(context)) await this.close();
    const [root, name] = [workspace.roots[0]!, this.transcript.outside!.agent];
    let draft = await draftFor(context, name);
    if (this.site && (this.site.draft !== draft || draft.lagsBehind || !this.session?.isAlive)) {
      await this.close();
      draft = await draftFor(context, name);
    }
    if (draft && !this.site) await this.close();
    if (this.session) return this.session;
    const profile = profileOf(name, entries, draft !== undefined);
    if (draft) {
      const { home, store } = location;
      if (isRunningOut(profile.needs(home))) await renewSignIn(profileOf(name, entries), home, store, signal);
      const isHidden = (file: string): boolean => policy.checkerIn("default").isHidden(file);
      // Only a mount can put an idle hook in the place of the one that a project's settings name.
      const copy =
        draft.backEnd === "overlay"
          ? undefined
          : { root: realPathOf(root) ?? root, skipsHooks: hasProjectHook(name, root) };
      const withoutHooks = `This project's hooks for ${profile.label} are off in the draft, since Assent's is one of them and cannot run there.`;
      if (copy?.skipsHooks) this.transcript.emit({ type: "notice", text: withoutHooks });
      const needs = profile.needs(home, copy);
      // The agent may have another way to sign in, so it is started even so.
      const text = `The sign-in of ${profile.label} runs out, and was not renewed. If it fails, use its own program once.`;
      if (isRunningOut(needs)) this.transcript.emit({ type: "notice", text });
      this.renewable = isRunningOut(needs) ? {} : needs;
      this.site = await DraftSite.enter(draft, profile, needs, { root, home, store, isHidden });
    } else {
      // Neither it nor what it left running may go on with the real files, in a turn or between two.
      const leaveHost = (): void => void (policy.mode === "draft" && this.session?.kill());
      policy.on("change", leaveHost);
      this.unwatch = () => policy.off("change", leaveHost);
    }
    return (this.session = new AgentSession(profile, root, this.site ?? hostSite(root, location.store)));
  }

  close(): Promise<void> {
    const { session, site, closing } = this;
    this.unwatch?.();
    this.session = this.site = this.unwatch = undefined;
    const closed = closing.then(() => session?.close()).finally(() => site?.leave());
    this.closing = closed.catch(() => undefined);
    return closed;
  }

  private mayStay({ policy, workspace }: AgentContext): boolean {
    const { session, site } = this;
    if (!session?.isAlive) return false;
    if (!site) return policy.mode !== "draft" && !workspace.hasDraft;
    return (
      site.draft === workspace.draft &&
      !isRunningOut(this.renewable) &&
      (policy.mode === "draft" || site.draft.hasChanges())
    );
  }
}

/** The draft that the run's mode or its unreviewed work calls for. One that holds nothing starts from the workspace as it is now. */
async function draftFor(context: AgentContext, name: string): Promise<Draft | undefined> {
  const { workspace, policy, probeSandbox } = context;
  const profile = profileOf(name, policy.config.entries);
  const probe = policy.mode === "draft" ? await probeSandbox?.() : undefined;
  const lack = probe?.backEnd === "none" ? probe.lack : "";
  if (probe) checkFitsDraft(profile, probe.backEnd, `Switch to another mode, or use Assent's own agent. ${lack}`);
  const wasThere = workspace.hasDraft;
  await new Gate(context).followMode();
  const { draft } = workspace;
  if (draft?.holdsAll) {
    checkFitsDraft(profile, draft.backEnd, "Apply or discard this run's draft, and go on in another mode than Draft.");
    if (wasThere && !draft.hasChanges()) await draft.update();
    return draft;
  }
  // `contain` keeps a draft for single commands, which another vendor's agent has no use for.
  if (draft) await workspace.closeDraft(draft.hasChanges());
  policy.useDraft(undefined);
  return undefined;
}

/** Throws where the agent cannot work in a draft with this back end. `advice` says what to do instead. */
export function checkFitsDraft(
  { label, listens }: Pick<Profile, "label" | "listens">,
  backEnd: BackEnd,
  advice: string,
  platform = process.platform,
): void {
  const refusal = (why: string): Error => new Error(`${label} cannot work in a draft: ${why}. ${advice}`.trim());
  if (backEnd === "none")
    throw refusal("there is no sandbox here, and without one nothing keeps it from your real files");
  if (listens && !hasOwnLoopback(platform))
    throw refusal("it must listen on a port, which the sandbox does not allow here");
}

function hasProjectHook(host: string, root: string): boolean {
  if (host !== "claude" && host !== "gemini") return false;
  return orUndefined(() => isConnected({ host, root }, thisMachine())) ?? false;
}
