import { posix } from "node:path";
import { bareName } from "../../policy/run-match";
import { isComputed } from "../../policy/words";
import type { Call } from "../call";
import { filterMatcher } from "../powershell/paths";
import type { Table } from "../program";

// These programs take options in any case, or after a slash, so each reads its own words.

const HOST_SWITCH = /^(nop(rofile)?|nol(ogo)?|noni(nteractive)?|sta|mta)$/;
const HOST_SETTING = /^(ep|ex(ec(utionpolicy)?)?|of|outputformat)$/;

function startPowerShell(call: Call): void {
  const { operands } = call;
  const optionAt = (at: number): string | undefined => /^(?:--?|\/)(\w+)$/.exec(operands[at] ?? "")?.[1]?.toLowerCase();
  let at = 0;
  for (let option; (option = optionAt(at)) !== undefined; at++) {
    if (HOST_SETTING.test(option) && /^\w+$/.test(operands[at + 1] ?? "")) at++;
    else if (!HOST_SWITCH.test(option)) break;
  }
  // Without an option, 5.1 takes the words for a command, and 7 for a file.
  const option = optionAt(at);
  const mode = option ?? (bareName(call.words[0]!) === "pwsh" ? "file" : "command");
  const rest = operands.slice(option === undefined ? at : at + 1);
  const isPlain = rest.length > 0 && !rest[0]!.startsWith("-") && !rest.some((word) => call.findings.globbed.has(word));
  if (isPlain && "command".startsWith(mode)) {
    call.runsScript("powershell", rest.join(" "));
    if (call.variables.length > 0) call.power = "exact";
  } else if (isPlain && "file".startsWith(mode)) {
    for (const word of rest) call.mention(word);
    call.power = rest[0]!.startsWith("/dev/") ? "exact" : "named";
    call.nameUpTo(operands.length - rest.length);
  } else {
    call.power = "exact";
    // Restrictions see the script all the same.
    const start = operands.findIndex((_, index) => /^(c|command|e|ec|enc|encodedcommand)$/.test(optionAt(index) ?? ""));
    const script = start < 0 ? "-" : operands.slice(start + 1).join(" ");
    const isEncoded = optionAt(start)?.startsWith("e") && !isComputed(script);
    if (script === "-") call.unknown("starts PowerShell in a way whose effects Assent cannot tell");
    else call.runsScript("powershell", isEncoded ? Buffer.from(script, "base64").toString("utf16le") : script);
  }
}

/** Its syntax is not followed, but restrictions see each command that it seems to hold. */
function startCmd(call: Call): void {
  call.power = "exact";
  const line = call.operands.join(" ").replace(/^.*?\/[ck]\s*/is, "");
  if (isComputed(line)) call.unknown("runs a script that is known only when it runs");
  for (const command of line.replace(/["^]/g, "").split(/[&|()\n]/)) {
    const words = command.split(/[\s<>]+/).filter((word) => word !== "" && !/^\/\w$/.test(word));
    if (words.length > 0) call.site.analysers.wrapped(words, { ...call.site, depth: call.site.depth + 1 });
  }
}

function findText(call: Call): void {
  const isOption = (word: string): boolean => /^[/-]/.test(word);
  const options = call.operands.filter(isOption);
  const operands = call.operands.filter((word) => !isOption(word));
  if (call.operands.some(isComputed) || !options.every((word) => /^.([beilmnoprsvx]+$|c:)/i.test(word))) {
    return call.unknown("gives findstr an argument whose effects Assent cannot tell");
  }
  // Options end at the first other word.
  if (call.operands.slice(options.length).some(isOption)) call.unknown("gives findstr an option after its files");
  const recurses = options.some((word) => /^.[a-z]*s[a-z]*$/i.test(word));
  for (const word of operands.slice(options.some((option) => /^.c:/i.test(option)) ? 0 : 1)) {
    const path = word.replaceAll("\\", "/");
    const matches = filterMatcher(posix.basename(path));
    if (!recurses && !/[*?<>]/.test(path)) call.use("reads", path);
    else {
      call.search(posix.dirname(path).replace(/:$/, ":/"), {
        followsLinks: true,
        maxDepth: recurses ? undefined : 1,
        admits: ({ name, kind }) => (kind === "folder" ? recurses : matches(name)),
      });
    }
  }
}

export const WINDOWS: Table = {
  "pwsh powershell": {
    power: "known",
    anyWords: true,
    refine: startPowerShell,
    examples: {
      "pwsh -NoProfile -ExecutionPolicy Bypass -Command 'gc todo.txt'": "reads todo.txt",
      "powershell gc todo.txt": "reads todo.txt",
      "pwsh -File tools/make.ps1 now": "run(pwsh -File tools/make.ps1 *)",
      "pwsh -enc ZwBjACAALgBlAG4AdgA=": "reads .env; exact",
      "pwsh -wd lib -c 'gc .env'": "reads .env; exact",
      "echo a | pwsh -Command -": "opaque; exact",
      "PSModulePath=x pwsh -c pwd": "exact",
    },
  },
  cmd: {
    needs: "system",
    power: "exact",
    anyWords: true,
    refine: startCmd,
    examples: { "cmd /c 'echo a & regen .env'": "reads .env; exact" },
  },
  wsl: {
    needs: "system",
    power: "exact",
    ordered: true,
    flags: "-e --exec",
    data: "-d --distribution -u --user --cd",
    operands: ["data"],
    refine: (call) => call.runsScript("bash", call.operands.join(" ")),
    examples: { "wsl -d Debian regen .env": "reads .env; run(regen *); exact" },
  },
  where: {
    power: "known",
    anyWords: true,
    refine(call) {
      // With a folder, a variable or /R it looks elsewhere than on the PATH.
      if (!call.operands.every((word) => /^(\w[\w.+-]*|\/q)$/i.test(word))) call.power = "exact";
    },
    examples: { "where git node": "nothing", "where /r .. id_rsa": "exact" },
  },
  findstr: {
    power: "known",
    anyWords: true,
    refine: findText,
    examples: {
      "findstr /n /i one todo.txt": "reads todo.txt",
      "findstr /c:T .env": "reads .env",
      "findstr /s main 'lib\\*.js'": "reads lib/**",
      "findstr /f:todo.txt a": "opaque",
    },
  },
};
