/** How far the sandbox is used: not at all, when a person asks for a preview, or also in place of prompts for unknown code. */
export const SANDBOXES = ["off", "preview", "contain"] as const;

export type Sandbox = (typeof SANDBOXES)[number];
