import type { Table } from "../../program";
import { DESTRUCTIVE, forceUnless, group, NAMED } from "../group";
import { check, wholeLine } from "../toolchain/checks";
import { checksOrRunsFile, interpreter } from "../toolchain/runners";
import { forceShellSyntax, runScript, runTargets, targetRunner } from "../toolchain/scripts";

const INSPECTING = "--inspect --inspect-brk --inspect-wait";
const PRELOADING = "-r --require --import --loader --experimental-loader";
const TYPESCRIPT_LOADER = /^(tsx(\/(esm|cjs))?|ts-node\/(register|esm))$/;

const VITEST = check({
  data: "-t --testNamePattern --project",
  mentions: "-c --config -r --root --dir --reporter",
  writes: "--outputFile",
  deletes: "--coverage.reportsDirectory",
  forces: `${INSPECTING} --ui --api --execArgv`,
});

const NX_OPTIONS = {
  flags: "--all --verbose --skip-nx-cache --skipNxCache",
  data: "-t --target --targets -p --projects --exclude --base --head --parallel? --output-style",
  forces: "--command --commands --args --runner -c --configuration",
};

const TURBO_RUN = targetRunner({
  flags: "--force --continue --parallel --affected --only --no-cache --no-daemon",
  data: "-F --filter --concurrency --output-logs --log-order --ui --cache",
  enters: "--cwd",
  forces: "--api --login --token --team",
});

/** What a project installs in `node_modules/.bin`, and Node itself. */
export const JAVASCRIPT_TOOLS: Table = {
  "node nodejs tsx ts-node vite-node": interpreter("-e --eval -p --print -i --interactive", {
    prints: "--version -v",
    flags: `--test --test-only --test-force-exit --test-update-snapshots -c --check --run --watch --no-warnings
      --no-deprecation --trace-warnings --trace-uncaught --enable-source-maps --expose-gc --experimental-strip-types
      --experimental-transform-types --experimental-vm-modules --experimental-test-coverage
      --experimental-test-module-mocks --esm -T --transpile-only -i --interactive`,
    data: `-e --eval -p --print --input-type -C --conditions --max-old-space-size? --stack-size? --test-name-pattern
      --test-skip-pattern --test-concurrency --test-timeout`,
    mentions: `${PRELOADING} --test-reporter --tsconfig -P --project`,
    reads: "--env-file --env-file-if-exists",
    writes: "--test-reporter-destination",
    forces: INSPECTING,
    refine(call) {
      forceUnless(call, PRELOADING, TYPESCRIPT_LOADER);
      if (call.has("--run")) return runScript(call);
      checksOrRunsFile(call, "--test -c --check");
      // These are subcommands, and the script follows them.
      if (/^(watch|inspect)$/.test(call.operands[0] ?? "")) wholeLine(call);
    },
    examples: {
      "node --version": "nothing",
      "node lib/main.js -e 1": "run(node lib/main.js *)",
      "node -e 'go()'": "exact",
      "node --no-warnings": "exact",
      "node - a": "exact",
      "node -r ./lib/util.js lib/main.js": "forced ./lib/util.js",
      "node --title lib/main.js lib/util.js": "forced --title",
      "node --env-file=.env lib/main.js": "reads .env; run(node --env-file=.env lib/main.js *)",
      "node --import tsx --test lib": "@checks",
      "node --test ../me": "exact",
      "node --test --test-reporter=data:text/javascript,1": "forced --test-reporter=data:text/javascript,1",
      "node --run release": "run(node --run release *)",
      "tsx watch lib/main.js": "exact",
    },
  }),
  "tsc tsgo vue-tsc": check({
    flags: "-b --build -w",
    mentions: "-p --project",
    writes: "--outFile --outDir --declarationDir --tsBuildInfoFile",
    examples: {
      "node_modules/.bin/tsc --noEmit -p .": "@checks",
      "tsc --outFile todo.txt": "writes todo.txt; @checks",
    },
  }),
  "eslint oxlint stylelint standard xo": check({
    data: "--ext --max-warnings --rule --ignore-pattern",
    mentions: "-c --config -f --format",
    writes: "-o --output-file --cache-location",
    forces: "--init --plugin --parser --rulesdir --inspect-config --mcp --custom-formatter --custom-syntax",
    examples: { "eslint --fix lib": "@checks", "eslint --init": "forced --init" },
  }),
  "prettier oxfmt": check({
    forces: "--plugin",
    examples: { "prettier --write .": "@checks", "prettier --write ../me": "run(prettier --write ../me *)" },
  }),
  "biome dprint": group(
    { "check lint format fmt ci": check() },
    { examples: { "biome check --write": "@checks", "biome migrate": "run(biome migrate)" } },
  ),
  jest: check({
    data: "-t --testNamePattern --testPathPattern --testPathPatterns -w --maxWorkers",
    mentions: "-c --config",
    writes: "--outputFile",
    forces: `--init --globalSetup --globalTeardown --setupFiles --setupFilesAfterEnv --transform --resolver --filter
      --testRunner --runner --testResultsProcessor --moduleNameMapper --clearCache`,
    refine: (call) => forceUnless(call, "-c --config", /^[^{]*$/),
    examples: { "jest -t '/ route' lib": "@checks", "jest --config '{}'": "forced {}" },
  }),
  vitest: {
    ...VITEST,
    operands: ["mentions"],
    global: true,
    commands: { "init dev watch": NAMED },
    refine(call) {
      VITEST.refine?.(call);
      if (call.operands[0] === "run") call.nameUpTo(0);
    },
    examples: {
      "vitest run lib": "@checks",
      "vitest init browser": "run(vitest init *)",
      "vitest --ui": "forced --ui",
    },
  },
  "mocha ava jasmine": check({
    data: "-g --grep -f --fgrep -t --timeout -m --match",
    mentions: "-r --require --import -R --reporter",
    forces: `${INSPECTING} -n --node-option --node-arguments -O --reporter-option --reporter-options`,
    refine: (call) => forceUnless(call, "-r --require --import", TYPESCRIPT_LOADER),
    examples: {
      "mocha -r tsx lib": "@checks",
      "mocha -r other": "forced other",
      "mocha -rother other": "forced -rother",
      "mocha /dev/stdin": "forced /dev/stdin",
    },
  }),
  playwright: group(
    { test: check({ data: "-g --grep --project", deletes: "--output", forces: "--ui --ui-host --ui-port" }) },
    { examples: { "playwright test": "@checks", "playwright test --output lib": "deletes lib/**; @checks" } },
  ),
  cypress: group({ run: check({ forces: "--record" }) }, { examples: { "cypress run --record": "forced --record" } }),
  "vite next nuxt nuxi astro ng nest svelte-kit react-scripts parcel rspack rsbuild": group(
    {
      "build lint check typecheck test sync": check({
        deletes: "--outDir --output-path",
        writes: "--dist-dir --output-file",
        forces: "--emptyOutDir",
      }),
    },
    { examples: { "next build": "@checks", "vite dev": "run(vite dev *)", "vite --port=1": "exact" } },
  ),
  "rollup webpack esbuild tsup tsdown swc babel": check({
    mentions: "-c? --config?",
    writes: "-o --file --dir -d --outfile --outdir --out-file --out-dir --outDir --output-path --metafile?",
    forces: `-p --plugin --configPlugin --onSuccess --on-success --serve --servedir --allow-overwrite --clean
      --output-clean --watch.onStart --watch.onBundleStart --watch.onBundleEnd --watch.onEnd --watch.onError`,
    refine(call) {
      for (const word of call.operands) if (/^(serve|server|s|init|create)$/.test(word)) call.force(word);
    },
    examples: { "rollup -c": "@checks", "rollup -p '{a:1}'": "forced -p", "webpack serve": "forced serve" },
  }),
  "svelte-check knip publint markdownlint markdownlint-cli2 cspell": check({
    writes: "-o --output?",
    forces: "--allow-remove-files -r --rules",
    examples: { "markdownlint README.md": "@checks", "knip --allow-remove-files": "forced --allow-remove-files" },
  }),
  turbo: {
    ...TURBO_RUN,
    operands: ["mentions"],
    global: true,
    commands: { run: TURBO_RUN },
    examples: { "turbo run build lint -F web": "@checks", "turbo build deploy": "forced deploy", "turbo run": "exact" },
  },
  nx: {
    ...NX_OPTIONS,
    ...NAMED,
    refine(call) {
      const [first = "", ...rest] = call.operands;
      const listed = call.values("-t --target --targets").flatMap((value) => value.split(","));
      const isMany = /^(run-many|affected)$/.test(first);
      const targets = [...listed, ...(isMany || first === "run" ? rest : call.operands.slice(0, 1))];
      if (targets.length === 0 || first === "exec") return wholeLine(call);
      runTargets(call, targets);
      forceShellSyntax(call);
    },
    examples: {
      "nx test web": "@checks",
      "nx run web:deploy": "run(nx run web:deploy *)",
      "nx affected -t lint test": "@checks",
      "nx run-many -t deploy": "exact",
    },
  },
  "lerna changeset vsce ovsx": group(
    { "publish unpublish": DESTRUCTIVE, "run exec": { ...NAMED, refine: wholeLine } },
    { examples: { "changeset publish": "forced publish", "lerna run deploy": "exact" } },
  ),
};
