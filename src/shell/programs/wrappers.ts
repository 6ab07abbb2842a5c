import { COMPUTED, isComputed, SPLIT } from "../../policy/words";
import type { Call } from "../call";
import type { Program, Table } from "../program";
import { needOfTask } from "./host-bound";

const WRAPPER = { ordered: true, operands: ["data"] } as const;

/** It changes neither what the inner program is nor what it may do. */
const HARMLESS = { ...WRAPPER, wraps: true, power: "known", refine: (call: Call) => call.runs(call.operands) } as const;

/** The inner program is judged too, but only the whole line can be granted. */
const EMPOWERING = {
  ...WRAPPER,
  wraps: true,
  power: "exact",
  refine(call: Call) {
    call.runsThrough(withoutVariables(call.operands));
    call.power = "exact";
  },
} as const;

// Where /bin/sh is dash, these mean something else: `a &> b c` runs `c`.
const BASH_ONLY =
  /&>|\|&|\$['"[]|\[\[|\(\(|<<<|[<>]\(|(^|\})[^{}]*\{[^}]*[,.]|\[\^|\+=|\b(function|select|time|source|declare|local|pushd|builtin|RANDOM|SECONDS|LINENO|E?UID)/;
const isPortable = (script: string): boolean =>
  !BASH_ONLY.test(script) && !(script.includes("echo") && script.includes("\\"));

function withoutVariables(words: readonly string[]): readonly string[] {
  const start = words.findIndex((word) => !word.includes("="));
  return start < 0 ? [] : words.slice(start);
}

function shell(isUnderstood: (script: string) => boolean): Program & { power: "known" } {
  return {
    ...WRAPPER,
    power: "known",
    flags: "-c -e -u -x -v -n --noprofile --norc",
    forces: "-l --login -i -s",
    data: "-o",
    refine(call) {
      const [first, ...args] = call.operands.slice(Number(call.has("-c") && call.operands[0] === "-"));
      if (
        call.values("-o").some((option) => !/^(pipefail|errexit|nounset|xtrace)$/.test(option)) ||
        first?.startsWith("+")
      ) {
        return call.unknown("sets a shell option whose effects Assent cannot tell");
      }
      if (first !== undefined && !call.has("-c")) {
        if (call.has("-n")) return call.use("reads", first);
        for (const word of call.operands) call.mention(word);
        call.power = first === "-" ? "exact" : "named";
        call.needs = needOfTask(first);
        return call.nameUpTo(0);
      }
      // A script on standard input shares it with the commands that it starts.
      const script = first ?? (typeof call.site.input === "string" ? call.site.input : COMPUTED);
      call.runsScript("bash", script, args);
      if (first === undefined || call.variables.length > 0 || !isUnderstood(script)) call.power = "exact";
    },
  };
}

export const WRAPPERS: Table = {
  "timeout gtimeout": {
    ...HARMLESS,
    flags: "-v --verbose --foreground --preserve-status",
    data: "-k --kill-after -s --signal",
    refine: (call) => call.runs(call.operands.slice(1)),
    examples: { "timeout -k 1 5 cat todo.txt": "reads todo.txt", "timeout 5 regen all": "run(regen all *)" },
  },
  nice: {
    ...HARMLESS,
    flags: "-NUM",
    data: "-n --adjustment",
    examples: { "nice -n 5 regen all": "run(regen all *)" },
  },
  time: {
    ...HARMLESS,
    flags: "-p -v -l -h --verbose --portability",
    data: "-f --format",
    writes: "-o --output",
    examples: { "/usr/bin/time -o t.log regen": "writes t.log; run(regen)" },
  },
  // Its output is never a terminal here, so it makes no nohup.out.
  nohup: { ...HARMLESS, examples: { "nohup regen all": "run(regen all *)" } },
  stdbuf: {
    ...HARMLESS,
    data: "-i -o -e --input --output --error",
    examples: { "stdbuf -oL cat todo.txt": "reads todo.txt" },
  },
  env: {
    ...HARMLESS,
    flags: "-0 --null",
    data: "-u --unset",
    enters: "-C --chdir",
    refine(call) {
      const words = withoutVariables(call.operands);
      const settings = [
        ...call.values("-u --unset").map((name) => `${name}=`),
        ...call.operands.slice(0, call.operands.length - words.length),
      ];
      if (settings.some((setting) => !/^\w+=/.test(setting) || setting.includes(SPLIT)))
        call.unknown("sets a variable whose name Assent cannot tell");
      const pairs = settings.map((setting) => setting.split(/=(.*)/s, 2) as [string, string]);
      if (words.length === 0) call.findings.environment();
      call.runs(words, { variables: new Map([...call.site.variables, ...pairs]) });
    },
    examples: {
      env: "reads $*",
      "env CI=1 regen all": "run(regen all *)",
      "env MODE=x regen all": "run(MODE=x regen all *)",
      "env -C lib cat main.js": "reads lib/main.js",
      "env -S 'regen all'": "run(regen all); forced -S",
    },
  },
  xargs: {
    ...HARMLESS,
    flags: "-0 --null -r --no-run-if-empty -t --verbose -x",
    data: "-n --max-args -L -P --max-procs -I",
    refine(call) {
      const { input } = call.site;
      const words = call.operands.length > 0 ? call.operands : ["echo"];
      const placeholder = call.values("-I").at(-1);
      const paths =
        typeof input === "object" && !call.has("-0 --null") === !input.nullSeparated ? input.paths() : undefined;
      // It would take such a name apart.
      const isPlain = paths?.every((path) => call.has("-0 --null") || !/[\s'"\\]/.test(path));
      if (placeholder === undefined) call.runsOn(words, isPlain ? paths : undefined, !call.has("-r --no-run-if-empty"));
      else if (isComputed(placeholder) || call.has("-n --max-args -L"))
        call.unknown("uses xargs in a way whose effects Assent cannot tell");
      else call.runsOnEach(words, placeholder, isPlain ? paths : undefined);
    },
    examples: {
      "echo a | xargs": "nothing",
      "echo a | xargs regen": "opaque; exact",
      "echo a | xargs -I% echo 'got %'": "nothing",
    },
  },
  // As programs, where a wrapper starts them. The shell has its own.
  "echo true false pwd": { power: "known", anyWords: true, examples: { "env echo $(env true)": "nothing" } },
  "sudo doas": {
    needs: "system",
    ...EMPOWERING,
    flags: "-n -E -H -k -S",
    data: "-u --user -g --group",
    examples: { "sudo -u root cat .env": "reads .env; exact" },
  },
  "watch setsid ionice caffeinate unbuffer chronic strace ltrace valgrind xvfb-run busybox": {
    ...EMPOWERING,
    data: "-n --interval",
    examples: { "watch -n 2 cat todo.txt": "reads todo.txt; exact" },
  },
  "su chroot nsenter unshare osascript at crontab": {
    needs: "system",
    wraps: true,
    power: "exact",
    examples: { "crontab -l": "exact" },
  },
  "flock script parallel hyperfine expect": {
    wraps: true,
    power: "exact",
    examples: { "flock a.lock regen": "exact" },
  },
  // Filters another program's output to save tokens.
  rtk: {
    ...WRAPPER,
    power: "named",
    refine(call) {
      const [first = "", ...rest] = call.operands;
      const isOwnWrapper = /^(proxy|err|test|summary|run)$/.test(first);
      const inner = call.runsThrough(isOwnWrapper ? rest : call.operands);
      const keepsFamily = inner?.power === "@git-local" || inner?.power === "@forge-read";
      if (keepsFamily && call.parsed.options.length === 0) call.power = inner.power;
      if (isOwnWrapper && rest.some((word) => /[^\w./=:@-]/.test(word))) call.power = "exact";
    },
    examples: {
      "rtk git add .": "@git-local",
      "rtk gh pr view": "@forge-read",
      "rtk regen all": "run(rtk regen all *)",
      "rtk proxy 'a; b'": "exact",
    },
  },
  bash: {
    ...shell(() => true),
    examples: {
      "bash -euo pipefail -c 'cat \"$1\"' x todo.txt": "reads todo.txt",
      "bash tools/make.sh now": "run(bash tools/make.sh *)",
      "bash -n tools/make.sh": "reads tools/make.sh",
      "bash -lc 'cat todo.txt'": "reads todo.txt; forced -lc",
      "echo 'cat todo.txt' | bash": "reads todo.txt; exact",
      "BASH_ENV=x bash -c :": "exact",
    },
  },
  "sh dash": {
    ...shell(isPortable),
    examples: { "sh -c 'cat todo.txt'": "reads todo.txt", "sh -c 'echo &>/dev/null regen'": "exact" },
  },
  // Read as bash, so that restrictions see what they can.
  "zsh ksh fish csh tcsh": { ...shell(() => false), examples: { "zsh -c 'cat todo.txt'": "reads todo.txt; exact" } },
  "source .": {
    power: "named",
    ordered: true,
    refine(call) {
      const [script = ""] = call.operands;
      call.nameUpTo(0);
      if (script.startsWith("/dev/")) call.power = "exact";
      // A virtual environment is the project's own code, as its tests are.
      else if (/venv[^/]{0,255}\/bin\/activate$/.test(script)) call.power = "@checks";
    },
    examples: {
      "source .venv/bin/activate": "@checks",
      ". tools/make.sh": "run(. tools/make.sh *)",
      "source <(echo a)": "exact",
    },
  },
};
