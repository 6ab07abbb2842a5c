/** The arguments that say what a call is about, best first. */
const SUBJECTS = ["command", "pattern", "path", "url", "code", "task", "id"];

/** The command, path or address of a call; else all its arguments. Untrusted text, of any length. */
export function subjectOf(input: unknown): string {
  const args = (input ?? {}) as Record<string, unknown>;
  if (typeof args.src === "string" && typeof args.dst === "string") return `${args.src} → ${args.dst}`;
  if (typeof args.plan === "string")
    return args.plan
      .trim()
      .split("\n")[0]!
      .replace(/^#+\s*/, "");
  if (typeof args.patch === "string") {
    const files = [...args.patch.matchAll(/^(?:\*\*\* \w+ File: |\+\+\+ (?:b\/)?)(.+)/gm)].map(([, file]) => file);
    if (files.length > 0) return files.join(", ");
  }
  return SUBJECTS.map((name) => args[name]).find((value) => typeof value === "string") ?? JSON.stringify(args);
}
