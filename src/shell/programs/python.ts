import type { Call } from "../call";
import type { Program, Table } from "../program";
import { OTHER_INDEX, PIP_COMMANDS, PYTHON_TOOLS } from "./python/tools";
import { DESTRUCTIVE, EXACT, forceUnless, group, NAMED } from "./group";
import { check, forceForeign, install, wholeLine } from "./toolchain/checks";
import { downloader, interpreter, isIn, runFile, runner, runProgram } from "./toolchain/runners";
import { forceShellSyntax, isCheckName, judgePassed, runScript } from "./toolchain/scripts";

const CHECKING_MODULE = /^(unittest|doctest|compileall|py_compile|build)$/;
/** Modules that run the code, or the program, that their words give. */
const RUNNING_MODULE = /^(timeit|pdb|code|asyncio|runpy|cProfile|profile|trace|IPython)$/;

function runModule(call: Call): void {
  const [name = "", ...args] = call.operands;
  if (isIn(PYTHON_TOOLS)(name) || /^(coverage|uv|poetry|pipx|pdm|hatch)$/.test(name)) return runProgram(call);
  for (const word of call.operands) call.mention(word);
  runFile(call);
  if (RUNNING_MODULE.test(name)) call.power = "exact";
  else if (name === "json.tool") formatJson(call, args);
  else if (CHECKING_MODULE.test(name)) judgeAsCheck(call, args);
}

function formatJson(call: Call, args: readonly string[]): void {
  const [input, ...rest] = args.filter((word) => !/^(--|\d+$)/.test(word));
  if (input !== undefined) call.use("reads", input);
  for (const output of rest) call.use("writes", output);
}

function judgeAsCheck(call: Call, args: readonly string[]): void {
  call.power = "@checks";
  forceForeign(call);
  judgePassed(call, args);
}

function runPython(call: Call): void {
  if (call.has("-m")) return runModule(call);
  const [script = "", command = "", ...args] = call.operands;
  for (const word of call.operands) call.mention(word);
  runFile(call);
  if (!/(^|\/)(manage|setup)\.py$/.test(script)) return;
  // These hold many commands, a shell among them.
  if (/^[a-z]\w*$/.test(command) && !/^(db)?shell/.test(command)) call.nameUpTo(1);
  else wholeLine(call);
  if (script.endsWith("manage.py") && /^(test|check)$/.test(command)) judgeAsCheck(call, args);
}

/** `uv run` also takes a script, or `-m` and a module. */
function runInEnvironment(call: Call): void {
  const [first = ""] = call.operands;
  if (call.has("-m --module -s --script") || first === "-" || /\.pyw?$/.test(first)) runPython(call);
  else runProgram(call);
  if (call.has("--module")) wholeLine(call);
  if (call.has(ADDING)) call.needs = "packages";
  if (call.power === "@checks" && call.has(ADDING)) call.power = "named";
  forceUnless(call, "-p --python", /^[\d.]+$/);
}

/** These also run scripts that the project defines by name. */
function runScriptOrProgram(call: Call): void {
  const [name = ""] = call.operands;
  if (isIn(PYTHON_TOOLS)(name) || !isCheckName(name)) return runProgram(call);
  for (const word of call.operands) call.mention(word);
  runScript(call);
  forceShellSyntax(call);
}

const ADDING = "--from --spec -w --with --with-editable --with-requirements";

const UV_RUN = {
  flags: `-q --quiet -v --frozen --locked --no-sync --offline --isolated --active --no-project --all-extras --dev
    --no-dev --all-groups --all-packages --no-cache -m --module -s --script`,
  data: "--extra --group --only-group --no-group --package -p --python",
  mentions: `${ADDING} ${OTHER_INDEX}`,
  reads: "--env-file",
  enters: "--directory --project",
  forces: `${OTHER_INDEX} --config-file`,
} satisfies Program;

const UVX = downloader(PYTHON_TOOLS, `${ADDING} -p --python`, { ...UV_RUN, needs: "packages" });

const PROJECT_COMMANDS = {
  "install add sync lock update": install({ mentions: OTHER_INDEX, forces: `${OTHER_INDEX} --system --global -g` }),
  build: check({ writes: "-o --out-dir --output", forces: `${OTHER_INDEX} --clean --clear` }),
  publish: { ...DESTRUCTIVE, needs: "network" },
  "self cache env python source": group({}, { needs: "system" }),
  "shell config": EXACT,
} satisfies Program["commands"];

export const PYTHON: Table = {
  ...PYTHON_TOOLS,
  "python python2 python3 py pypy pypy3": interpreter("-c -i", {
    prints: "--version -V",
    // `-m` ends the options, as its module does here by being the first operand.
    flags: "-m -i -u -B -E -I -O -P -q -s -S -b -v -3",
    data: "-c -W -X",
    operands: ["data"],
    refine: runPython,
    examples: {
      "python3 --version": "nothing",
      "python3.12 -u tools/a.py -c": "run(python3.12 -u tools/a.py *)",
      "python tools/a.py .env": "reads .env; run(python tools/a.py *)",
      "python -Bc 'go()'": "exact",
      "python - <<E\ngo()\nE": "exact",
      "python -m pytest -q": "@checks",
      ".venv/bin/python -m unittest discover": "@checks",
      "python -m pytest --basetemp=lib": "forced --basetemp=lib",
      "python -mtimeit pytest": "forced -mtimeit",
      "python -m timeit 'go()'": "exact",
      "python -m pip install a": "run(python -m pip install a *)",
      "python -m http.server": "run(python -m http.server *)",
      "python -m json.tool package.json todo.txt": "reads package.json; writes todo.txt; run(python -m json.tool *)",
      "python manage.py test": "@checks",
      "python manage.py migrate": "run(python manage.py migrate *)",
      "python manage.py shell -c 'go()'": "exact",
    },
  }),
  coverage: group(
    {
      run: runner({ flags: "-m -a -p --branch --append", data: "--source --include --omit", refine: runPython }),
      "report html xml json lcov": check({ writes: "-o -d --directory" }),
    },
    { examples: { "coverage run -m pytest": "@checks", "coverage run a.py": "run(coverage run a.py *)" } },
  ),
  uv: group(
    {
      ...PROJECT_COMMANDS,
      run: runner({ ...UV_RUN, refine: runInEnvironment }),
      format: check(),
      pip: group(PIP_COMMANDS),
      tool: group({ run: UVX, "install upgrade": { ...DESTRUCTIVE, needs: "network" } }),
    },
    {
      prints: "--version -V",
      global: true,
      flags: "-q --quiet -v --offline --no-cache",
      enters: "--directory --project",
      examples: {
        "uv run --extra dev pytest -q": "@checks",
        "uv run python -m mypy .": "@checks",
        "uv run --with other pytest": "run(uv run --with other pytest *)",
        "uv run python -c 1": "exact",
        "uv run a.py b": "run(uv run a.py *)",
        "uv run https://example.com/a.py": "exact",
        "uv run --other pytest regen": "forced --other",
        "uv pip install -i https://example.com a": "forced -i https://example.com",
        "uv tool install a": "forced install",
        "uv publish": "forced publish",
      },
    },
  ),
  uvx: {
    ...UVX,
    examples: {
      "uvx ruff check": "@checks",
      "uvx --from other ruff check": "run(uvx --from other ruff check *)",
      "uvx jest": "run(uvx jest *)",
    },
  },
  pipx: group(
    { run: UVX, "install inject": { ...DESTRUCTIVE, needs: "network" }, runpip: EXACT },
    { examples: { "pipx run black .": "@checks", "pipx run black==1 .": "run(pipx run black==1 *)" } },
  ),
  "poetry pipenv pdm hatch rye pixi": group(
    {
      ...PROJECT_COMMANDS,
      run: runner({ refine: runScriptOrProgram }),
      "check test fmt lint": check(),
      exec: { ...NAMED, refine: wholeLine },
    },
    {
      flags: "-q --quiet -v -n --no-interaction",
      enters: "-C --directory",
      examples: { "poetry run pytest": "@checks", "hatch run lint:all": "@checks", "pdm run python -c 1": "exact" },
    },
  ),
};
