import type { Call } from "../call";
import type { Table } from "../program";
import { DESTRUCTIVE, EXACT, group, NAMED } from "./group";
import { check, install, wholeLine } from "./toolchain/checks";
import { checksOrRunsFile, interpreter, runner } from "./toolchain/runners";
import { judgePassed, runTargets, SCRIPT, withoutOverrides } from "./toolchain/scripts";

// Ruby, and the languages whose tools follow its customs: PHP and Elixir.

function runRakeTasks(call: Call): void {
  const settings = /^((RAILS|RACK)_ENV=test|TEST=\w[\w/-]*\.rb)$/;
  const tasks = withoutOverrides(
    call,
    call.operands.filter((word) => !settings.test(word)),
  );
  // A path is an argument, as in `rails test test/a_test.rb`.
  const targets = tasks.filter((word, at) => at === 0 || !/^[\w./:-]*\/[\w./:-]*$/.test(word));
  if (targets.length > 0) return runTargets(call, targets);
  wholeLine(call);
}

const RAKE = {
  ...NAMED,
  flags: "-q -s -t -v",
  data: "-e --execute -E --execute-continue -p --execute-print -r --require",
  mentions: "-f --rakefile",
  enters: "-C --directory",
  forces: "-e --execute -E --execute-continue -p --execute-print -r --require -g -G --system",
  refine: runRakeTasks,
};

function runPhp(call: Call): void {
  const [script = "", command = "", ...args] = call.operands;
  checksOrRunsFile(call, "-l");
  if (!/(^|\/)(artisan|console)$/.test(script) || call.has("-l")) return;
  if (/^[a-z][\w:-]*$/.test(command) && command !== "tinker") call.nameUpTo(1);
  else wholeLine(call);
  if (command === "test") call.power = "@checks";
  judgePassed(call, args);
}

export const RUBY: Table = {
  "ruby jruby": interpreter("-e -r -S -x -i", {
    prints: "--version -v",
    flags: "-c -w -n -p -a -l -S",
    data: "-e -r -W? -x? -i?",
    mentions: "-I",
    enters: "-C",
    refine: (call) => checksOrRunsFile(call, "-c"),
    examples: {
      "ruby -Ilib a.rb -e": "run(ruby -Ilib a.rb *)",
      "ruby -c a.rb": "@checks",
      "ruby -ne 'go'": "exact",
      "ruby -rother a.rb": "exact",
    },
  }),
  "bundle bundler": group(
    {
      "exec e": runner(),
      "install add update": install({ needs: "network", forces: "--source --git --github --system" }),
      "config console": EXACT,
    },
    {
      examples: {
        "bundle exec rspec": "@checks",
        "bundle exec ruby -e 1": "exact",
        "bundle install": "run(bundle install *)",
      },
    },
  ),
  gem: group(
    { "install update push yank owner": { ...DESTRUCTIVE, needs: "network" }, exec: EXACT },
    { examples: { "gem push a.gem": "forced push", "gem list": "run(gem list *)" } },
  ),
  rake: {
    ...RAKE,
    examples: { "rake test": "@checks", "rake db:migrate": "run(rake db:migrate *)", "rake -e 1 test": "forced -e" },
  },
  rails: {
    ...NAMED,
    operands: ["mentions"],
    refine: runRakeTasks,
    commands: {
      "test t": check({ data: "-n --name", forces: "-e --environment" }),
      "runner r console c dbconsole db": EXACT,
      "generate g": {},
      "destroy d db:drop db:reset": DESTRUCTIVE,
    },
    examples: {
      "bin/rails test a_test.rb": "@checks",
      "rails runner 'go'": "exact",
      "rails db:drop": "forced db:drop",
    },
  },
  "rspec rubocop standardrb brakeman": check({
    data: "-e --example -t --tag --only --except -f --format",
    writes: "-o --out --output",
    forces: "-r --require --plugin",
    examples: { "rspec -e 'a b' spec": "@checks", "rubocop -r other": "forced -r" },
  }),
  php: interpreter("-r -a -B -R -E -F -S -d -c -z", {
    prints: "--version -v",
    flags: "-l -a -n -f",
    data: "-r -B -R -E -F -S -d -c -z",
    refine: runPhp,
    examples: {
      "php -l a.php": "@checks",
      "php -r 'go();'": "exact",
      "php artisan test": "@checks",
      "php artisan migrate": "run(php artisan migrate *)",
      "php artisan tinker": "exact",
    },
  }),
  composer: {
    ...SCRIPT,
    global: true,
    operands: ["mentions"],
    flags: "-q --quiet -n --no-interaction",
    enters: "-d --working-dir",
    commands: {
      "run run-script": SCRIPT,
      "install require update": { needs: "network", ...NAMED, forces: "--repository" },
      "exec global config create-project": { ...EXACT, needs: "network" },
    },
    examples: {
      "composer test": "@checks",
      "composer run deploy": "run(composer run deploy *)",
      "composer exec a": "exact",
    },
  },
  "phpunit pest phpstan psalm phpcs phpcbf php-cs-fixer pint": check({
    data: "--filter --group --testsuite",
    writes: "--log-junit --coverage-clover --report-file",
    forces: "-d --bootstrap --prepend --extension -a",
    examples: { "vendor/bin/phpunit --filter a": "@checks", "phpunit -d a=b": "forced -d" },
  }),
  mix: {
    ...SCRIPT,
    operands: ["mentions"],
    commands: {
      "do eval run cmd": EXACT,
      "hex.publish ecto.drop ecto.reset archive.install escript.install": DESTRUCTIVE,
    },
    examples: {
      "mix test --failed": "@checks",
      "mix deps.get": "run(mix deps.get *)",
      "mix do test + release": "exact",
    },
  },
  "elixir iex": interpreter("-e --eval -r -pr -S --rpc-eval --erl", {
    data: "-e --eval -r -pr -S --rpc-eval --erl",
    examples: { "elixir a.exs": "run(elixir a.exs *)", "elixir -e 1": "exact" },
  }),
};
