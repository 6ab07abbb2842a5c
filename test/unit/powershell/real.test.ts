import assert from "node:assert/strict";
import path from "node:path";
import fc from "fast-check";
import { namesIn } from "../../../src/shell/options";
import { parameterNamed, parametersOf } from "../../../src/shell/powershell/cmdlet";
import { CMDLETS, resolveName } from "../../../src/shell/powershell/names";
import { parsePowerShell } from "../../../src/shell/powershell/parser";
import type { Argument } from "../../../src/shell/powershell/syntax";
import { askPowerShell } from "../../support/powershell";
import { checkOnWindows } from "./windows";

interface Answer {
  lines: { valid: boolean; found: string[] }[];
  cmdlets: Record<string, { names: string[]; isSwitch: boolean; positions: number[] }[]>;
  aliases: Record<string, string>;
  variables: string[];
}

const STARTS = ["git ", "gc ", "& 'a b' ", ".\\x.exe ", "$v = tool ", "a | % ", "", "$v", "1", "'s'", "7z ", ". "];
const PIECES = [
  ...Array<string>(14).fill(" "),
  ...String.raw`a b.c d\e 1 0x1 -n -a.b -x:y --z --z= -- - –n — , ; | && || & # <# #> > >> 2>&1 2> *> = : . .. * % ! ? + @ [ ] ( ) { }`.split(
    " ",
  ),
  ...["'", '"', "’", "“", "`", "`n", "`\n", "` ", "\n", "\r", "\r\n", "\u00a0", "$", "$v", "${v}", "$env:A", "$_", "é"],
  ...[
    "'p q'",
    "'it''s'",
    '"r `"s"',
    '"a""b"',
    "‘t’",
    "“u”",
    '"$v"',
    '"$(in x)"',
    "\"$(b ')')\"",
    "$(c d)",
    "(e f)",
    "'$v'",
  ],
  ...["{ g h }", "@(i)", "@{ k = j }", ".Trim()", ".Name", "[0]", " -eq ", "@'\nx'y\n'@", '@"\n$(k) "\n"@', "<# c #>"],
  ...["; if (l) { m } else { n }", "; foreach ($w in o) { p }", "; exit "],
];

function wordOf(node: Argument): string {
  if (node.type === "parameter") return `parameter ${node.text.slice(1)}${node.value ? `:${wordOf(node.value)}` : ""}`;
  if (node.type === "list") return `list ${node.items.map(wordOf).join(" and ")}`;
  if (node.type !== "text") return "computed";
  const parts = node.parts.map((part) =>
    typeof part === "string" ? part : part.type === "text" ? wordOf(part) : "computed",
  );
  return parts.includes("computed") ? "computed" : parts.join("");
}

/** Our tree in the oracle's terms. */
function foundIn(line: string) {
  const found: string[] = [];
  JSON.stringify(parsePowerShell(line).body, (_, node) => {
    if (node?.head && node.args) found.push(`command ${[node.head, ...node.args].map(wordOf).join(" then ")}`);
    for (const target of node?.targets ?? []) found.push(`target ${wordOf(target)}`);
    if (node?.kind === "method") found.push(`method ${node.name}`);
    if (/^(variable|assignment|foreach)$/.test(node?.type)) found.push(`variable ${node.name.toLowerCase()}`);
    return node;
  });
  return found;
}

describe("the real PowerShell", () => {
  let lines: string[];
  let answer: Answer;

  before(function () {
    this.timeout(600_000);
    const line = fc.tuple(fc.constantFrom(...STARTS), fc.array(fc.constantFrom(...PIECES), { maxLength: 7 }));
    const generated = fc.sample(line, { seed: 7, numRuns: 20_000 }).map(([start, rest]) => start + rest.join(""));
    lines = [...new Set(generated)].filter((each) => parsePowerShell(each).unfollowed === undefined);
    answer = askPowerShell(path.join(__dirname, "oracle.ps1"), { lines, cmdlets: Object.keys(CMDLETS) });
  });

  it("finds the same commands, words, files, methods and variables in each line that is followed", () => {
    // A line that does not parse runs nothing.
    const valid = lines.map((line, at) => ({ line, ...answer.lines[at]! })).filter(({ valid }) => valid);
    assert.ok(valid.length > 1500, `Only ${valid.length} lines were compared.`);
    const sorted = (found: string[]) => JSON.stringify([...new Set(found)].sort());
    const differing = valid.flatMap(({ line, found }) => {
      const [ours, theirs] = [sorted(foundIn(line)), sorted(found)];
      return ours === theirs ? [] : `${JSON.stringify(line)}: ${ours}, not ${theirs}`;
    });
    assert.deepEqual(differing, []);
  });

  it("takes each name, alias and prefix of a parameter for the same one, or refuses it", () => {
    const wrong: string[] = [];
    for (const [name, cmdlet] of Object.entries(CMDLETS)) {
      const real = (fits: (name: string) => boolean) =>
        answer.cmdlets[name]!.filter(({ names }) => names.some((each) => fits(each.toLowerCase())));
      for (const spelling of parametersOf(cmdlet).flatMap(({ names }) => names.map((each) => each.toLowerCase()))) {
        for (let length = 1; length <= spelling.length; length++) {
          const text = spelling.slice(0, length);
          const ours = parameterNamed(cmdlet, text);
          const exact = real((each) => each === text);
          const theirs = exact.length > 0 || text === spelling ? exact : real((each) => each.startsWith(text));
          if (ours && !theirs.some(({ names, isSwitch }) => names.includes(ours.name) && isSwitch === ours.isSwitch)) {
            wrong.push(`${name} -${text}`);
          }
        }
      }
      for (const [at, parameter] of namesIn(cmdlet.positions).entries()) {
        if (!real((each) => each === parameter.toLowerCase())[0]?.positions.includes(at)) wrong.push(`${name} ${at}`);
      }
    }
    assert.deepEqual(wrong, []);
  });

  it("has the same aliases", () => {
    const platform = { windows: process.platform === "win32" };
    // Outside Windows, `md` stands for the program mkdir.
    const real = Object.entries(answer.aliases).filter(([alias]) => alias !== "md");
    const ours = real.map(([alias]) => [alias, resolveName(alias, platform)?.name]);
    assert.deepEqual(Object.fromEntries(ours), Object.fromEntries(real));
    for (const [name, { aliases }] of Object.entries(CMDLETS)) {
      for (const alias of namesIn(aliases)) assert.equal(answer.aliases[alias], name);
    }
  });

  it("has no variable of its own that a line may set unasked, but for how it reports", () => {
    assert.ok(answer.variables.includes("PSHOME"));
    const settable = answer.variables.filter((name) => checkOnWindows(`$${name} = 'a'`).decision === "allow");
    assert.deepEqual(
      settable.filter((name) => !/^(null|(ErrorAction|Progress|Warning|Verbose|Information)Preference)$/.test(name)),
      [],
    );
  });
});
