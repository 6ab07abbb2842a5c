import type { Call } from "../call";
import type { Program, Table } from "../program";
import { JAVASCRIPT_TOOLS } from "./javascript/tools";
import { DESTRUCTIVE, EXACT, forceUnlisted, group, NAMED } from "./group";
import { cutShort, withSynonyms } from "./synonyms";
import { check, forceMatching, install, wholeLine } from "./toolchain/checks";
import { downloader, isIn, runFile, runner, runProgram } from "./toolchain/runners";
import { aroundSeparator, forceShellSyntax, judgePassed, runScript, SCRIPT } from "./toolchain/scripts";

const PACKAGES = new Map([
  ["@biomejs/biome", "biome"],
  ["@playwright/test", "playwright"],
  ["markdownlint-cli", "markdownlint"],
]);
/** With no script of its name, pnpm and Bun start any program on the PATH. */
const GENERAL_PROGRAM = /^(python[\d.]*|ruby|perl|php|(ba|da|z)?sh|env|npm|npx|pnpm|yarn|bun|deno|git|make)$/;

const ELSEWHERE = "-g --global --location --registry --userconfig --globalconfig";
const OTHER_CODE = "--script-shell --node-options --shell --git";

const NPX = downloader(
  JAVASCRIPT_TOOLS,
  "-p --package",
  {
    flags: "-y --yes --no --no-install -q --quiet -s --silent --offline --prefer-offline --bun",
    data: "-p --package -c --call -w --workspace",
    forces: `-c --call --shell-mode ${ELSEWHERE} ${OTHER_CODE}`,
  },
  PACKAGES,
);

/** `pnpm lint` runs a script, and `pnpm eslint` a program. */
function runScriptOrProgram(call: Call): void {
  const [name = ""] = call.operands;
  if (isIn(JAVASCRIPT_TOOLS)(name) || GENERAL_PROGRAM.test(name)) runProgram(call);
  else runScript(call);
  // Yarn alone installs.
  if (name === "" && call.words[0] === "yarn" && !call.words.includes("--version")) call.needs = "packages";
}

const RUN: Program = { ...SCRIPT, refine: runScriptOrProgram };
const WHOLE_LINE: Program = { ...NAMED, refine: wholeLine };

const REGISTRY_COMMANDS = {
  "publish unpublish deprecate undeprecate": { ...DESTRUCTIVE, needs: "network" },
  "owner access dist-tag dist-tags token team org tag": group(
    {
      "ls list": NAMED,
      "add rm remove set grant revoke create destroy": DESTRUCTIVE,
    },
    { needs: "network" },
  ),
  "config c": group({ "set edit delete": EXACT }, { needs: "system" }),
  "set login adduser explore edit": { ...EXACT, needs: "system" },
  // With a name, these fetch a package and run it.
  "create init": {
    needs: "packages",
    ...NAMED,
    refine: (call) => (call.operands.length > 0 ? call.nameUpTo(0) : wholeLine(call)),
  },
  "view info show outdated": { ...NAMED, needs: "packages" },
  "search audit whoami ping": { ...NAMED, needs: "network" },
  "cache store pkg": group({}),
  "install i add ci update up upgrade": install({ flags: "-D -E -O -P" }),
} satisfies Program["commands"];

/** npm has aliases, and takes any start of a command that no other shares. */
const NPM_SYNONYMS = {
  install: `add isnt isnta isntal isntall ${cutShort("install", "i")}`,
  uninstall: `remove rm r un unlink ${cutShort("uninstall", "uni")}`,
  update: `u up upgrade udpate ${cutShort("update", "upd")}`,
  ci: "clean-install install-clean ic",
  run: `rum urn run-script ${cutShort("run-script", "run-")}`,
  test: "t tst tes",
  exec: "x exe",
  init: "create innit ini",
  config: `c ${cutShort("config", "con")}`,
  publish: cutShort("publish", "pu"),
  unpublish: cutShort("unpublish", "unp"),
  deprecate: cutShort("deprecate", "dep"),
  explore: cutShort("explore", "explo"),
  edit: cutShort("edit", "ed"),
  owner: `author ${cutShort("owner", "ow")}`,
  access: cutShort("access", "ac"),
  token: cutShort("token", "to"),
  "dist-tag": cutShort("dist-tag", "dis"),
};

/** npm takes its options anywhere before `--`, and long ones after a single dash too. */
function npmScript(refine: (call: Call) => void): Program {
  return {
    refine(call) {
      refine(call);
      for (const { role, name, at } of call.parsed.options) {
        if (role === "unlisted" && /^-[^-]./.test(name)) call.force(call.words[at]!);
      }
    },
  };
}

const TEST_SCRIPT = check({ refine: (call) => judgePassed(call, call.operands) });

const DENO_OPTIONS = {
  flags: "-A --allow-all -R? -W? -N? -E? -q --quiet --no-check --allow-read? --allow-write? --allow-net? --allow-env?",
  mentions: "-c --config",
  forces: "--preload --import --require --import-map --inspect --inspect-brk --inspect-wait",
};

export const JAVASCRIPT: Table = {
  ...JAVASCRIPT_TOOLS,
  "npx pnpx bunx": {
    ...NPX,
    examples: {
      "npx -y tsc --noEmit": "@checks",
      "bunx @biomejs/biome check": "@checks",
      "npx eslint@9 lib": "run(npx eslint@9 *)",
      "npx -p other eslint": "run(npx -p other eslint *)",
      "npx @other/jest": "run(npx @other/jest *)",
      "npx pytest": "run(npx pytest *)",
      "npx tsx@4 -e 1": "exact",
      "npx -c 'rm todo.txt'": "deletes todo.txt; forced -c",
      "npx -y": "exact",
    },
  },
  npm: group(
    withSynonyms(
      {
        ...REGISTRY_COMMANDS,
        run: npmScript(runScript),
        test: { ...npmScript(TEST_SCRIPT.refine!), power: "@checks" },
        exec: {
          ...NPX,
          ordered: false,
          refine(call) {
            NPX.refine?.(call);
            // npm keeps for itself the options between the program and `--`.
            const [own] = aroundSeparator(call);
            if (own.length > 0 && call.words.length - call.parsed.operands[0]! > call.operands.length) wholeLine(call);
            forceUnlisted(call);
          },
        },
      },
      NPM_SYNONYMS,
    ),
    {
      prints: "--version -v",
      global: true,
      flags:
        "-s --silent -q --quiet --if-present --workspaces -ws --ws --include-workspace-root --ignore-scripts --json",
      data: "--loglevel",
      mentions: "-w --workspace --registry",
      enters: "--prefix -C",
      forces: `${ELSEWHERE} ${OTHER_CODE}`,
      examples: {
        "npm test -- --grep a": "@checks",
        "npm --prefix lib run -s lint:fix -w web": "@checks",
        "npm run release": "run(npm run release *)",
        "npm run build:deploy": "run(npm run build:deploy *)",
        "npm run --silent": "exact",
        "npm -s": "exact",
        "npm test -- --require=x": "run(npm test *)",
        "npm test --script-sh=x": "forced --script-sh=x",
        "npm test -node-options=x": "forced -node-options=x",
        "npm --prefix ../me test": "reads ~; run(npm --prefix ../me test *)",
        "npm exec -- tsc -b": "@checks",
        "npm exec tsc --package=other": "exact",
        "npm install -D left-pad @types/node": "run(npm install -D left-pad @types/node *)",
        "npm i -g left-pad": "forced -g",
        "npm i someone/repo": "forced someone/repo",
        "npm publish": "forced publish",
        "npm pub": "forced pub",
        "npm conf set a b": "exact",
        "npm owner ls a": "run(npm owner ls *)",
      },
    },
  ),
  "pnpm yarn": {
    ...RUN,
    power: "named",
    global: true,
    operands: ["mentions"],
    flags: `-s --silent -r --recursive -w --workspace-root --parallel --stream --if-present --no-bail --sequential
      --aggregate-output --frozen-lockfile --immutable -T --top-level`,
    data: "-F --filter --filter-prod --reporter --loglevel --workspace-concurrency",
    enters: "-C --dir --cwd",
    forces: `${ELSEWHERE} ${OTHER_CODE} -c --shell-mode --use-yarnrc`,
    commands: {
      ...REGISTRY_COMMANDS,
      "run run-script": RUN,
      t: TEST_SCRIPT,
      // Yarn gives the words to a shell.
      exec: runner({
        refine(call) {
          runProgram(call);
          if (/\s/.test(call.operands[0] ?? "") || /yarn/i.test(call.words[0]!)) forceShellSyntax(call);
        },
      }),
      dlx: { ...NPX, needs: "packages" },
      workspace: runner({ refine: (call) => runProgram(call, ["yarn", ...call.operands.slice(1)]) }),
      "workspaces recursive multi m env plugin with": WHOLE_LINE,
      global: { ...WHOLE_LINE, needs: "network" },
      npm: group(REGISTRY_COMMANDS),
    },
    examples: {
      "pnpm --filter web -s check-types": "@checks",
      "pnpm -F web exec tsc": "@checks",
      "yarn vitest run": "@checks",
      "yarn workspace web test": "@checks",
      "yarn workspace web deploy": "run(yarn workspace web deploy *)",
      "yarn workspace web": "exact",
      "yarn --frozen-lockfile": "exact",
      "pnpm dev --port 1": "run(pnpm dev *)",
      "pnpm run /test/": "run(pnpm run /test/ *)",
      "pnpm --other test publish": "forced --other",
      "pnpm node -e 1": "exact",
      "pnpm dlx other": "run(pnpm dlx other)",
      "yarn exec tsc '; regen'": "forced ; regen",
      "yarn npm publish": "forced publish",
    },
  },
  bun: {
    ...NAMED,
    prints: "--version -v",
    ordered: true,
    global: true,
    operands: ["mentions"],
    flags: "-b --bun --silent --watch --hot --smol --if-present --workspaces --no-install",
    data: "-F --filter -e --eval -p --print --elide-lines",
    mentions: "-r --preload --require --import",
    reads: "--env-file",
    enters: "--cwd",
    forces: `${ELSEWHERE} -e --eval -p --print -r --preload --require --import -d --define --inspect --inspect-brk
      --inspect-wait --parallel --sequential`,
    refine: runScriptOrProgram,
    commands: {
      ...REGISTRY_COMMANDS,
      run: RUN,
      test: check({ data: "-t --test-name-pattern --timeout", writes: "--reporter-outfile" }),
      build: check({ writes: "--outfile --outdir" }),
      x: NPX,
      "exec repl": EXACT,
      pm: group({}),
    },
    examples: {
      "bun test lib": "@checks",
      "bun run tsc:check": "@checks",
      "bun run test.ts": "run(bun run test.ts *)",
      "bun lib/main.js a": "run(bun lib/main.js *)",
      "bun -e 'go()'": "forced -e",
      "bun run -": "forced -",
      "bun test --preload a.ts": "forced --preload",
    },
  },
  deno: group(
    {
      "test bench check lint fmt": check({ ...DENO_OPTIONS, data: "--filter", writes: "--junit-path" }),
      task: { ...SCRIPT, flags: "-q --quiet -r --recursive", data: "-f --filter", enters: "--cwd", forces: "--eval" },
      "run serve x": { ...DENO_OPTIONS, ordered: true, refine: runFile },
      "eval repl": EXACT,
      "install add": install({ needs: "network", refine: (call) => forceMatching(call, /^(-g|--global)$/) }),
      "publish deploy": { ...DESTRUCTIVE, needs: "network" },
    },
    {
      prints: "--version -V",
      examples: {
        "deno test -A": "@checks",
        "deno task lint": "@checks",
        "deno test https://example.com/a.ts": "forced https://example.com/a.ts",
        "deno run -A lib/main.js": "run(deno run -A lib/main.js *)",
        "deno eval 1": "exact",
      },
    },
  ),
};
