import { plainName } from "../base/text";

export const MODES = {
  default: { label: "Default", description: "Asks before edits and commands" },
  accept_edits: { label: "Accept Edits", description: "Edits workspace files without asking" },
  draft: { label: "Draft", description: "Works in a private copy that you review once" },
  plan: { label: "Plan", description: "Only reads" },
  dont_ask: { label: "Don't Ask", description: "Refuses whatever would need approval" },
  bypass_permissions: { label: "Bypass", description: "Allows all that no deny rule stops" },
} as const;

export type Mode = keyof typeof MODES;

export const MODE_NAMES = Object.keys(MODES) as Mode[];

/** Reads a mode as people spell it, such as `accept-edits`, `acceptEdits` or `Bypass`. */
export function parseMode(text: string): Mode | undefined {
  return MODE_NAMES.find((mode) => [mode, MODES[mode].label].some((name) => plainName(name) === plainName(text)));
}

const LOOSENESS: readonly Mode[] = ["plan", "dont_ask", "default", "accept_edits", "draft", "bypass_permissions"];

export function isLooser(mode: Mode, than: Mode): boolean {
  return LOOSENESS.indexOf(mode) > LOOSENESS.indexOf(than);
}

/** How far the sandbox is used: not at all, when a person asks for a preview, or also in place of prompts for unknown code. */
export const SANDBOXES = ["off", "preview", "contain"] as const;

export type Sandbox = (typeof SANDBOXES)[number];

/**
 * How a draft is kept apart from the host. With `overlay` it is mounted at the workspace's path. Otherwise it is a plain
 * copy at another path, in the `portable` sandbox or in `none`.
 */
export const BACK_ENDS = ["overlay", "portable", "none"] as const;

export type BackEnd = (typeof BACK_ENDS)[number];

/** The best that a system can have. */
export function bestBackEnd(platform: string): BackEnd {
  return platform === "linux" ? "overlay" : platform === "darwin" ? "portable" : "none";
}
