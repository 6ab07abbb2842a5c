import type { Call } from "../../call";
import type { Table } from "../../program";
import { DESTRUCTIVE, forceUnless, group, NAMED } from "../group";
import { check, install, wholeLine } from "../toolchain/checks";
import { aroundSeparator, isCheckName, judgePassed, runTargets } from "../toolchain/scripts";

export const OTHER_INDEX = "-i --index --index-url --default-index --extra-index-url -f --find-links --trusted-host";

export const PIP_COMMANDS = {
  "install download wheel sync": install({
    flags: "-U -q -v",
    mentions: `${OTHER_INDEX} -r --requirement -c --constraint -e --editable`,
    writes: "-t --target",
    forces: `${OTHER_INDEX} --user --system --break-system-packages --root --prefix`,
  }),
  "config cache": group({}),
};

const HOOK_RUNNER = group(
  {
    run: check({
      flags: "-a --all-files -v --verbose --files",
      mentions: "-c --config",
      enters: "-C --cd",
      data: "--from-ref --to-ref",
      forces: "--hook-stage --stage",
    }),
    "try-repo": { needs: "network", power: "exact" },
  },
  { examples: { "prek run --files lib/main.js": "@checks", "pre-commit install": "run(pre-commit install *)" } },
);

/** `@name` stands for the words in that file, even as an option's value. */
function forceArgumentFiles(call: Call): void {
  for (const word of call.words) if (word.startsWith("@")) call.force(word);
}

/** Tools that come as Python packages, and mostly run as modules too. */
export const PYTHON_TOOLS: Table = {
  "pytest py.test": check({
    flags: "-q -v -x -s -l",
    data: "-k -m -n -r -p -W --tb --maxfail --durations --timeout --cov-report --import-mode -o --override-ini",
    mentions: "-c --rootdir --basetemp",
    writes: "--junitxml --junit-xml --log-file --html",
    forces: "--basetemp --pastebin --pdbcls --tx --rsyncdir --pyargs --debug",
    refine(call) {
      forceUnless(call, "-p", /^no:/);
      forceUnless(call, "-o --override-ini", /^(addopts=|log_cli\w*=\w+)$/);
      forceArgumentFiles(call);
      for (const report of call.values("--cov-report")) {
        call.use(
          /^(xml|json|lcov|markdown[\w-]*):/.test(report) ? "writes" : "mentions",
          report.slice(report.indexOf(":") + 1),
        );
      }
    },
    examples: {
      "pytest -xq -k 'a or b' -p no:cacheprovider lib": "@checks",
      "pytest --basetemp=lib": "forced --basetemp=lib",
      "pytest @todo.txt": "forced @todo.txt",
      "pytest --pyargs other": "forced --pyargs",
      "pytest --debug todo.txt": "forced --debug",
      "pytest --cov-report xml:todo.txt": "writes todo.txt; @checks",
      "pytest -p other": "forced other",
      "pytest -o addopts=--pdb": "forced addopts=--pdb",
      "pytest --junitxml todo.txt": "writes todo.txt; @checks",
    },
  }),
  "mypy pyright basedpyright flake8 pycodestyle pydocstyle pyflakes black isort autopep8 yapf vulture yamllint codespell":
    check({
      writes: "--output-file --junit-xml",
      forces: "--install-types --python-executable --pythonpath",
      refine: forceArgumentFiles,
      examples: { "mypy --strict lib": "@checks", "mypy --install-types": "forced --install-types" },
    }),
  "pylint bandit": check({
    writes: "-o --output",
    data: "--output-format",
    forces: "--init-hook --load-plugins --evaluation",
    examples: { "pylint lib": "@checks", "pylint --init-h='go()'": "forced --init-h=go()" },
  }),
  "ruff ty pyrefly": group(
    { "check format": check({ data: "--select --ignore --output-format", writes: "-o --output-file" }) },
    { examples: { "ruff check --fix .": "@checks", "ruff clean": "run(ruff clean *)" } },
  ),
  tox: {
    ...NAMED,
    flags: "-q -v -r --recreate -p --parallel",
    data: "-e",
    forces: "-x --override -i --index-url --force-dep --installpkg --workdir -m -f",
    refine(call) {
      const [own, passed] = aroundSeparator(call);
      const environments = call.values("-e").flatMap((value) => value.split(","));
      const targets = [...own.filter((word) => !/^(run|r|run-parallel|p)$/.test(word)), ...environments];
      runTargets(call, targets, (name) => /^py(py)?[\d.]*$/.test(name) || isCheckName(name));
      judgePassed(call, passed);
      wholeLine(call);
    },
    examples: { "tox -e py312,lint": "@checks", "tox -e release": "exact", "tox -x a=b": "forced -x" },
  },
  nox: {
    ...NAMED,
    flags: "-r -R -v",
    data: "-s -e --session --sessions",
    forces: "-k --keywords -t --tags --envdir",
    refine(call) {
      const [own, passed] = aroundSeparator(call);
      runTargets(call, [...call.values("-s -e --session --sessions"), ...own]);
      judgePassed(call, passed);
      wholeLine(call);
    },
    examples: { "nox -s tests lint": "@checks", "nox -s tests release": "forced release" },
  },
  "pre-commit prek": HOOK_RUNNER,
  "pip pip3": group(PIP_COMMANDS, {
    flags: "-q --quiet -v --disable-pip-version-check",
    global: true,
    forces: "--python --proxy",
    examples: {
      "pip install -r todo.txt": "run(pip install -r todo.txt *)",
      "pip install git+https://example.com/a": "forced git+https://example.com/a",
      "pip install --user a": "forced --user",
      "pip list": "run(pip list *)",
    },
  }),
  twine: group(
    { upload: { ...DESTRUCTIVE, needs: "network" }, check: check() },
    { examples: { "twine upload a.whl": "forced upload" } },
  ),
};
