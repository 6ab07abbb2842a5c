import { PASSWORD_OPTIONS } from "./password-options";

const SECRET_WORD = "(?:token|secret|passw(?:or)?d|passphrase|api[_-]?key|access[_-]?key|private[_-]?key|credentials?)";

// Each match ends in the secret value. Where something leads up to it, that is the first group.
const SECRET_VALUES = [
  /\b()(?:(?:sk|pk|rk)[-_][\w-]{20,}|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|npm_|hf_|whsec_|AIza)[\w-]{16,})/g,
  /\b()(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|eyJ[\w-]{8,1000}\.[\w-]{8,}\.[\w-]+)/g,
  /\b((?:Bearer|Basic) )[\w.~+/=-]{8,}/g,
  /(:\/\/[^\s/:@]{1,64}:)[^\s/@$]{1,256}(?=@)/g,
  new RegExp(String.raw`(${SECRET_WORD}["']?[=:] ?["']?)[^\s"'$*&;][^\s"'&;]{3,}`, "gi"),
  new RegExp(String.raw`(--${SECRET_WORD} ["']?)[^\s"'$*-][^\s"']{3,}`, "gi"),
  ...PASSWORD_OPTIONS,
];

const SECRET_NAME = new RegExp(`${SECRET_WORD}|(^|_)(key|pass|pwd|pat|auth|dsn)(_|$)`, "i");

export function holdsSecret(text: string): boolean {
  return SECRET_VALUES.some((pattern) => text.search(pattern) >= 0);
}

/** Whether a variable's name suggests that its value is a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

export const MASK = "***";

// Masking may be more eager than refusing a rule is. These have the same form as SECRET_VALUES.
const LIKELY_VALUES = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)[^]+?(?=-----END |$)/g,
  new RegExp(
    String.raw`((?:${SECRET_WORD}["']? ?[=:] ?|--${SECRET_WORD} )(["']))(?![$*])(?:(?!\2).){1,1000}(?=\2)`,
    "gi",
  ),
  /\b((?:authorization: ?(?:\w{1,20} )?|cookie: ?))(?!(?:\w+ )?[$*])[^\s"'][^\n"']{7,}/gi,
  /(\s(?:-u|--user)[ =]?["']?[^\s:"']{1,64}:)(?!\d+\s)[^\s"'$]+/g,
  /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/|api\.telegram\.org\/bot)[\w/:-]+/g,
];
const ASSIGNMENT = /\b([A-Za-z_]\w{0,63})=(?:"([^"\n]{0,1000})"|'([^'\n]{0,1000})'|(?=([^\s"'&;]{1,1000})))/g;
/** These say where something is, and masking them would hide every path below. */
const PLACE_NAME = /^PWD$|_(SOCK|FILE|PATH|DIR|HOME)$/i;
/** A shorter value, such as `true`, is all over ordinary text. */
const MIN_VARIABLE_LENGTH = 8;

export type Variables = Readonly<Record<string, string | undefined>>;

/** Replaces tokens, passwords, private keys and the values of secret variables with `***`. */
export function maskSecrets(text: string, variables: Variables = process.env): string {
  return maskWith(text, secretValues(variables));
}

/** The same, for callers that mask many texts with one list of known values. */
export function maskWith(text: string, values: readonly string[]): string {
  return replaceRanges(text, secretRanges(text, values), () => MASK);
}

/** Ranges that overlap are replaced as one. */
export function replaceRanges(
  text: string,
  ranges: readonly (readonly [from: number, to: number])[],
  replace: (part: string) => string,
): string {
  const merged: [number, number][] = [];
  for (const [from, to] of ranges.toSorted(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && from < last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  const parts = merged.map(
    ([from, to], at) => text.slice(merged[at - 1]?.[1] ?? 0, from) + replace(text.slice(from, to)),
  );
  return parts.join("") + text.slice(merged.at(-1)?.[1] ?? 0);
}

/** What an effect calls one variable that it reads, or all of them. */
export function variableLabel(name?: string): string {
  return name === undefined ? "all environment variables" : `the environment variable ${name}`;
}

export function secretValues(variables: Variables): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) =>
    value.length >= MIN_VARIABLE_LENGTH && namesSecretValue(name) ? [value] : [],
  );
}

/** The secrets that a text gives away by their form or by what leads up to them. */
export function secretsIn(text: string): string[] {
  return secretRanges(text, []).map(([from, to]) => text.slice(from, to));
}

export function namesSecretValue(name: string): boolean {
  return isSecretName(name) && !PLACE_NAME.test(name);
}

function secretRanges(text: string, values: readonly string[]): [from: number, to: number][] {
  const ranges: [number, number][] = [];
  for (const pattern of [...SECRET_VALUES, ...LIKELY_VALUES]) {
    // `matchAll` copies its pattern, which takes longer than the search.
    if (text.search(pattern) < 0) continue;
    for (const { index, 0: match, 1: lead = "" } of text.matchAll(pattern))
      ranges.push([index + lead.length, index + match.length]);
  }
  for (const { index, 1: name = "", 2: double, 3: single, 4: bare } of text.matchAll(ASSIGNMENT)) {
    const value = double ?? single ?? bare;
    const from = index + name.length + (bare === undefined ? 2 : 1);
    if (value && !/^[$*]/.test(value) && namesSecretValue(name)) ranges.push([from, from + value.length]);
  }
  for (const value of values.filter(Boolean)) {
    for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length))
      ranges.push([at, at + value.length]);
  }
  return ranges;
}
