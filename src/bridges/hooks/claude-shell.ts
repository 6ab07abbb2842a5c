import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Effect } from "../../policy/effects";
import { lineOf, type Arguments, type HostAction } from "./action";

const START_FILES = { bash: [".bashrc", ".bash_aliases"], zsh: [".zshenv", ".zshrc"] } as const;

/** Plain words, quotes with nothing to expand, pipes and lists: other shells read these as bash does. */
const PLAIN = /^(?:[\w \t\n./:,@%+|;-]|(?<=\w)[=~]|&&|(?<=2)>&1|> ?\/dev\/null|'[^']*'(?!')|"[^"$`\\!]*")*$/;
/** zsh has a `cd` with two words, and keeps the folder that a pipeline's last command went to. */
const LEADING_CD = /^cd [\w./@+-]+ &&/;
const CHANGES_FOLDER = /\b(cd|chdir|pushd|popd)\b/;

const ALIAS = /\balias\s+((?:-\S*\s+)*)['"]?([^\s='"]+)['"]?=(.*)/g;
/** A snapshot wraps each function of bash in an `eval`. */
const FUNCTION = /^[ \t]*(?:eval (?:-- )?\$?')?(?:function\s+([^\s(){]+)|([^\s(){=]+)\s*\(\))/gm;
/** An alias that only adds colour, as most systems have for `ls` and `grep`. */
const COLOURED = /^['"]?(\w+)( (--colou?r(=\w+)?|-G))+['"]?\s*$/;
/** Claude Code's own stand-ins for these programs. */
const SHIMS = ["rg", "grep", "find"];

type Definition = { name: string; isGlobal?: boolean };

export function claudeFolder({ call, machine }: Arguments): string {
  return call.variables.CLAUDE_CONFIG_DIR || path.join(machine.home, ".claude");
}

/**
 * The checker reads PowerShell on Windows and bash elsewhere. A line of the other is read as it stands, for the sake
 * of restricting rules, and unless it is plain also as that shell's argument, which asks where it is not understood.
 */
export function claudeCommand(args: Arguments, language: "bash" | "powershell", isBackground = false): HostAction {
  const { machine, call } = args;
  const line = args.text("command");
  const isNative = (language === "powershell") === (machine.platform === "win32");
  const wrapped = lineOf([language === "bash" ? "bash" : "pwsh", "-c", line], machine);
  const commands = isNative || PLAIN.test(line) ? [line] : [line, wrapped];
  const background = isBackground || args.flag("run_in_background");
  const uncontained = args.flag("dangerouslyDisableSandbox");
  const options = { ...(background && { background }), ...(uncontained && { uncontained }) };
  return {
    calls: commands.map((command) => ({ tool: "execute_command", args: { command, cwd: call.cwd, ...options } })),
    // Where its folder is gone, Claude Code starts in another.
    isAsAnalysed: (effects) =>
      isNative &&
      !uncontained &&
      existsSync(call.cwd) &&
      (language === "powershell" || runsAsBash(line, effects, args)),
  };
}

function runsAsBash(line: string, effects: readonly Effect[], args: Arguments): boolean {
  const { CLAUDE_CODE_SHELL, CLAUDE_CODE_SHELL_PREFIX, SHELL } = args.call.variables;
  if (CLAUDE_CODE_SHELL_PREFIX) return false;
  // With any other login shell, Claude Code prefers zsh.
  const chosen = [CLAUDE_CODE_SHELL, SHELL].find((each) => each && /bash|zsh/.test(each) && existsSync(each));
  const shell = chosen && path.basename(chosen) === "bash" ? "bash" : "zsh";
  if (shell === "zsh" && (!PLAIN.test(line) || CHANGES_FOLDER.test(line.replace(LEADING_CD, "")))) return false;
  const programs = new Set(effects.flatMap((effect) => (effect.kind === "run" ? effect.bareWords.slice(0, 1) : [])));
  // Wrappers and built-ins have no effect of their own.
  for (const [, first] of line.matchAll(/(?:^|[\n;&|(`])\s*([^\s;&|()]+)/g)) programs.add(first!);
  const words = new Set(line.split(/[\s;&|()]+/));
  return !definitions(chosen ? [shell] : ["bash", "zsh"], args).some(({ name, isGlobal }) =>
    (isGlobal ? words : programs).has(name),
  );
}

/** The aliases and functions of the user's start-up files, and of the copy of their shell that Claude Code last made. */
function definitions(shells: readonly (keyof typeof START_FILES)[], args: Arguments): Definition[] {
  const folder = path.join(claudeFolder(args), "shell-snapshots");
  const snapshots = existsSync(folder) ? readdirSync(folder).sort() : [];
  const read = (file: string): string => (existsSync(file) ? readFileSync(file, "utf8") : "");
  return shells.flatMap((shell) => {
    const own = START_FILES[shell].map((name) => read(path.join(args.machine.home, name))).join("\n");
    const newest = snapshots.findLast((name) => name.startsWith(`snapshot-${shell}-`));
    const snapshot = newest ? read(path.join(folder, newest)) : "";
    return [...definedIn(own), ...definedIn(snapshot).filter(({ name }) => !SHIMS.includes(name))];
  });
}

function definedIn(script: string): Definition[] {
  const text = script.replace(/^\s*#.*/gm, "");
  const aliases = [...text.matchAll(ALIAS)]
    .filter(([, , name, value]) => COLOURED.exec(value!)?.[1] !== name)
    .map(([, options, name]) => ({ name: name!, isGlobal: options!.includes("g") }));
  return [...aliases, ...[...text.matchAll(FUNCTION)].map(([, one, other]) => ({ name: (one ?? other)! }))];
}
