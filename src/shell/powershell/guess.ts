import { COMPUTED } from "../../policy/words";
import { literal, type Argument, type Statement } from "./syntax";

// A string with `$(` in it holds commands, so it is taken apart like the rest.
const TOKEN = /'[^']*'|"(?:[^"$]|\$(?!\())*"|[\r\n;|&(){}]|>+|(?:[^\s;|&(){}>'"]|['"](?=\w))+/g;
const ASSIGNED = /^(\[[^\s=]{1,100}\])?\$[^\s=]*?[-+]?=|^[-+]?=/;

/** What looks like commands in text that the parser gave up on. The line asks anyway; this is for restrictions. */
export function guessCommands(text: string): Statement[] {
  const commands: string[][] = [[]];
  for (const [token] of text.replace(/`\r?\n/g, " ").matchAll(TOKEN)) {
    const assigned = ASSIGNED.exec(token)?.[0];
    if (assigned !== undefined || /^([\r\n;|&(){}]|return|throw|in)$/i.test(token)) commands.push([]);
    const word = token.slice(assigned?.length);
    if (!/^([\r\n;|&(){}]|return|throw|in|--%|)$/i.test(word)) commands.at(-1)!.push(word);
  }
  return commands.flatMap(commandOf);
}

function commandOf(tokens: readonly string[]): Statement[] {
  const isTarget = (at: number): boolean => tokens[at - 1]?.startsWith(">") === true;
  const [name, ...rest] = tokens.filter((token, at) => !token.startsWith(">") && !isTarget(at));
  const targets = tokens.filter((_, at) => isTarget(at)).map((token) => literal(textOf(token)));
  const args = rest.map((token): Argument =>
    /^-[a-z]+$/i.test(token) ? { type: "parameter", text: token } : literal(textOf(token)),
  );
  const isCommand = name !== undefined && !/^[$[@-]/.test(name);
  const stage = { head: literal(textOf(name ?? "")), args: isCommand ? args : undefined, targets };
  return tokens.length > 0
    ? [{ type: "chain", pipelines: [{ stages: [{ ...stage, source: tokens.join(" ") }] }] }]
    : [];
}

function textOf(token: string): string {
  return /^@|^[^']*\$/.test(token) ? COMPUTED : token.replace(/['"`‘-„]/g, "");
}
