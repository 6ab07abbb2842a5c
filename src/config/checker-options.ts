import type { CheckerOptions } from "../check/checker";
import type { DraftView } from "../paths/draft-view";
import type { BackEnd, Mode } from "../policy/modes";
import type { RuleEntry } from "../policy/rule";
import { itemsOf, valueOf, type ConfigEntry } from "./entries";
import type { LiveConfig } from "./live-config";

/** What `createChecker` needs of a workspace's configuration. */
export function checkerOptions(
  config: LiveConfig,
  mode: Mode = config.mode.current,
  entries: readonly ConfigEntry[] = config.entries,
  backEnd?: BackEnd,
  draft?: DraftView,
): CheckerOptions {
  const rules = (list: "allow" | "ask" | "deny"): RuleEntry[] =>
    itemsOf(entries, list).map(({ value, source, root }) => ({ rule: value, source, root }));
  const { roots, home, store } = config.location;
  return {
    roots,
    home,
    store,
    mode: decidingMode(mode, draft),
    draft,
    allow: rules("allow"),
    ask: rules("ask"),
    deny: rules("deny"),
    policies: itemsOf(entries, "policies").map(({ parsed, source }) => ({ ...parsed, source })),
    risks: itemsOf(entries, "risk").map(({ key, parsed }) => [key!, parsed]),
    approveLevel: valueOf(entries, "approveLevel"),
    approveAllTools: valueOf(entries, "approveAllTools"),
    refusesCritical: valueOf(entries, "backend") === "presentation",
    backEnd,
    sandbox: backEnd ? valueOf(entries, "sandbox") : "off",
    changedScripts: config.changedScripts,
  };
}

/** Nothing may pass for staying in a draft where there is none, as with hooks and other vendors' agents. */
export function decidingMode(mode: Mode, draft: DraftView | undefined): Mode {
  return mode === "draft" && !draft?.holdsAll ? "default" : mode;
}
