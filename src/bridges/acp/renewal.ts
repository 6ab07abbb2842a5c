import { mkdirSync } from "node:fs";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Needs } from "./needs";
import type { Profile } from "./presets";
import { AgentSession } from "./session";
import { hostSite } from "./site";

/** The agents renew a sign-in by themselves from about this long before its end. */
const EARLY_MS = 4 * 60_000;
const WAIT_MS = 15_000;
const POLL_MS = 200;

export function isRunningOut({ signedInUntil = Infinity }: Pick<Needs, "signedInUntil">): boolean {
  return signedInUntil < Date.now() + EARLY_MS;
}

/** Has the agent's own program renew its sign-in. It starts outside the sandbox, in an empty folder, and gets no prompt. */
export async function renewSignIn(profile: Profile, home: string, store: string, signal: AbortSignal): Promise<void> {
  const empty = path.join(store, "agents", "empty");
  mkdirSync(empty, { recursive: true, mode: 0o700 });
  const session = new AgentSession(profile, empty, hostSite(empty, store));
  try {
    await session.open(undefined, signal);
    for (let waited = 0; waited < WAIT_MS && isRunningOut(profile.needs(home)); waited += POLL_MS)
      await delay(POLL_MS, undefined, { signal });
  } finally {
    await session.close();
  }
}
