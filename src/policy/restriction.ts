import { toolsMeant } from "./near-names";
import { parseRule, type Rule } from "./rule";
import { BUILT_IN_TOOLS } from "./tool-names";
import { WILDCARD } from "./words";

// A mistyped allow rule shows itself by a prompt. A mistyped restriction would never show, so it holds or is refused.

type Slip = readonly [sign: RegExp, cause: string];

const TYPOGRAPHY: readonly Slip[] = [
  [/(^|[\s(=])[‘’‚“”„«»´]|[‘’“”«»´]([\s)]|$)/, "it has curly quotes; type straight ones, or none"],
  [/\s[‐-―−]+\w/, "it has a long dash; type - or --"],
  [/[＊∗／]/, "it has a look-alike of * or /; type the plain one"],
];

const SEVERAL_RULES = /\)[\s,;|&"'-]*(?:(?:and|or)\s+)?(?:run|exact|read|edit|delete|fetch|send)\s*\(/i;

const IN_GLOBS: readonly Slip[] = [
  [/^["'`]|["'`]$/, "it has a stray quote"],
  [/[,;|\n]|[*/]\s+[\w.*~/]|\s[.*~/]/, "write one rule for each glob; for such a character in a name, write ?"],
  [/[{}]/, "braces hold choices with commas and no spaces, such as {pem,key}"],
  [/^\^|\$$|\.[*+]\\\./, "it is a regular expression; write a glob, such as **/*.pem"],
  [
    /^(\$[A-Za-z_][\w:]*|%\w+%|~\w+)[/\\]/,
    "a glob takes no variables; start it with / or ~/, or at the workspace folder",
  ],
  [/^[a-z]{2,}(:[/\s]|=)/i, "write the path alone; for a host, use fetch(…)"],
];

/** All that an ask or deny rule is taken to mean. Throws as `parseRule` does, and where a slip leaves it unclear. */
export function parseRestriction(text: string): Rule[] {
  const written = text.trim();
  if (/[^ -~\n\t]/.test(written)) checkCharacters(written);
  if (SEVERAL_RULES.test(written))
    throw new Error("it holds several rules; make each an item of the list, in YAML after a dash of its own");
  const rule = parseRule(written);
  switch (rule.kind) {
    case "run":
      checkBrackets(written.replace(/'[^']*'|"[^"]*"/g, ""));
      return commandsMeant(rule.words).map((words) => ({ kind: "run", words }));
    case "exact":
      if (/^(["'`])[^"'`]*\s[^"'`]*\1$/.test(rule.line)) throw new Error("take the quotes off the command");
      return [rule];
    case "read":
    case "edit":
    case "delete":
      checkBrackets(written);
      refuse(withoutChoices(rule.glob), IN_GLOBS);
      return [rule];
    case "fetch":
    case "send":
      if (rule.host.endsWith(":*")) return [{ ...rule, host: rule.host.slice(0, -2) }];
      if (!/^(\*|(\*\.)?([\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d+)?)$/.test(rule.host))
        throw new Error("name one host alone, such as example.com or *.example.com");
      // An https address does not spell its own port.
      return [rule, { ...rule, host: rule.host.replace(/:443$/, "") }];
    case "tool": {
      if (rule.name.startsWith("-")) throw new Error("put a space after the dash");
      const meant = [rule.name.replaceAll("-", "_"), ...toolsMeant(rule.name)].map((name): Rule => ({
        kind: "tool",
        name,
      }));
      return [
        rule,
        ...meant,
        ...(isBareWord(rule.name) ? [{ kind: "run", words: [rule.name, WILDCARD] } as const] : []),
      ];
    }
    default:
      return [rule];
  }
}

/** Neither built in nor of an MCP server, whose tools are `server_tool`: more likely a program, such as `sudo`. */
export function isBareWord(name: string): boolean {
  return !/[_*]/.test(name) && !BUILT_IN_TOOLS.includes(name);
}

function refuse(text: string, slips: readonly Slip[]): void {
  const slip = slips.find(([sign]) => sign.test(text));
  if (slip) throw new Error(slip[1]);
}

function checkCharacters(text: string): void {
  const [hidden] = /(?![ \r\n\t])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/u.exec(text) ?? [];
  if (hidden) {
    const code = hidden.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0");
    throw new Error(`it holds the invisible character U+${code}; type the rule again`);
  }
  refuse(text, TYPOGRAPHY);
}

function checkBrackets(rule: string): void {
  if (/^\w+\s*\(\s*(run|exact|read|edit|delete|bash)\(/i.test(rule)) throw new Error("it has one rule inside another");
  let depth = 0;
  for (const [bracket] of rule.slice(rule.indexOf("(") + 1, -1).matchAll(/(?<!\\)[()]/g)) {
    depth += bracket === "(" ? 1 : -1;
    if (depth < 0) break;
  }
  if (depth !== 0) throw new Error("its brackets do not pair up");
}

/** A glob with a letter for each well-formed group in braces. */
function withoutChoices(glob: string): string {
  const rest = glob.replace(/\{[^{}]*\}/g, (group) =>
    /,|\.\./.test(group) && !/,\s|\s,|\{\s|\s\}/.test(group) ? "x" : "{",
  );
  return rest === glob ? glob : withoutChoices(rest);
}

function commandsMeant(written: readonly string[]): (readonly string[])[] {
  const words = written.map((word) => word.replace(/\x01+/g, WILDCARD));
  const program = words.find((word) => !/^\w+=/.test(word)) ?? "";
  // Only a folder of a whole path, such as Program Files, has a space.
  if (/\s/.test(/^([/~]|[a-z]:)/i.test(program) ? program.split(/[/\\]/).at(-1)! : program))
    throw new Error("take the quotes off the command: they make it the name of one program");
  if (/^[$^!`(]|^\[.|:$/.test(program) && !/^\$\w+\//.test(program)) throw new Error("start with the program's name");
  if (program.includes(",") || words.some((word) => /^[^-].*,$/.test(word) || /^\{[\w-]+,[\w,-]+\}$/.test(word)))
    throw new Error("write one rule for each command, with no commas");
  const last = words.at(-1)!;
  if (/^(\.\.\.|…)$/.test(last)) throw new Error("write * for any further words");
  // `publish:*` and `publish*` are how other agents spell `publish *`.
  const open = last !== WILDCARD && last.endsWith(WILDCARD) && !last.endsWith(`/${WILDCARD}`);
  const spellings: (readonly string[])[] = open
    ? [
        [...words, WILDCARD],
        [...words.slice(0, -1), ...[last.replace(/:?\x01$/, "")].filter(Boolean), WILDCARD],
      ]
    : [words];
  // `*publish*` is meant for any part of the line.
  if (/^\x01[\w-]/.test(words[0]!))
    spellings.push(...commandsMeant([words[0]!.slice(1), ...words.slice(1)]).map((each) => [WILDCARD, ...each]));
  const inLowerCase = (word: string): string => (/^-[^-]/.test(word) ? word : word.toLowerCase());
  return spellings.flatMap((each) =>
    each.some((word) => word !== inLowerCase(word)) ? [each, each.map(inLowerCase)] : [each],
  );
}
