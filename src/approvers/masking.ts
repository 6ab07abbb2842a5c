import path from "node:path";
import type { FileChange } from "../workspace/change-set";
import { hunkLines } from "../workspace/unified-diff";
import type { ApprovalRequest } from "../gate/approver";
import { isFile } from "../policy/effects";
import { MASK, secretsIn } from "../policy/secret-text";
import { isSecretPath } from "../policy/sensitive";

export const MAY_HIDE_CODE = `A ${MASK} here hides text that may be code, and not only a secret.`;

/** No space, and nothing that joins, redirects or calls. */
const ONE_WORD = /^[\w+/=.~:@%*!#^,\\-]*$/;
/** A key's lines, but for its last, are longer than this. */
const KEY_LINE = 40;

/** The agent writes what leads up to a secret, so it can dress up code as one. */
export function mayBeCode(secret: string): boolean {
  const lines = secret
    .split("\n")
    .map((line) => line.replace(/^[-+]/, "").trim())
    .filter((line) => line !== "" && line !== MASK);
  return lines.some((line, at) => !ONE_WORD.test(line) || (at < lines.length - 1 && line.length < KEY_LINE));
}

/** Changes each text in plain data. A text under a key such as `password` is a secret as a whole. */
export function withTexts(value: unknown, change: (text: string, isSecret: boolean) => string, key = ""): unknown {
  if (typeof value === "string") return change(value, secretsIn(`${key}: xxxxxxxx`).includes("xxxxxxxx"));
  if (Array.isArray(value)) return value.map((item) => withTexts(item, change, key));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [change(name, false), withTexts(item, change, name)]),
  );
}

/** The paths of a request that are secret under any of their names, or that a secret is copied or moved to. */
export function secretPaths({ calls, verdict }: ApprovalRequest): Set<string> {
  const secrets = new Set<string>();
  const effects = verdict.effects.filter(isFile);
  const flagged = new Set(verdict.reasons.filter(({ secret }) => secret).map(({ effect }) => effect));
  const targets = calls.flatMap(({ args: { dst } }) => (typeof dst === "string" ? path.basename(dst) : []));
  for (const [at, effect] of effects.entries()) {
    const names = [effect.path.spelled, effect.path.real];
    if (!flagged.has(effect) && !names.some((name) => isSecretPath(name) || secrets.has(path.normalize(name))))
      continue;
    const next = effect.kind === "read" ? effects.slice(at).find(({ kind }) => kind === "write")?.path : undefined;
    if (next && targets.includes(path.basename(next.spelled))) names.push(next.spelled, next.real);
    for (const name of names) secrets.add(path.normalize(name));
  }
  return secrets;
}

/** A file's hunks, without the secrets that the hunks alone would not give away. */
export function safeHunks(change: FileChange, secrets: ReadonlySet<string>): string[] {
  const { path: file, movedFrom = file, before = "", after = "" } = change;
  // No pattern knows all that a secret file holds, so only its names and its shape leave the machine.
  if ([file, movedFrom].some((name) => secrets.has(name) || isSecretPath(name.replaceAll("\\", "/")))) {
    return hunkLines(change).map((line) =>
      line.startsWith("@@") ? line : (/^.(\s*(export )?[A-Za-z_]\w{0,60}=(?!=|$))?/.exec(line)?.[0] ?? "") + MASK,
    );
  }
  // A hunk may begin in the middle of a key.
  const keyLines = new Set(
    [before, after]
      .flatMap(secretsIn)
      .flatMap((secret) => (secret.includes("\n") ? secret.split("\n") : []))
      .map((line) => line.trim())
      .filter((line) => line.length >= KEY_LINE && ONE_WORD.test(line)),
  );
  return hunkLines(change).map((line) => (keyLines.has(line.slice(1).trim()) ? line[0] + MASK : line));
}
