import { writeFileSync } from "node:fs";
import Mocha from "mocha";
import { tallyOf } from "./tally";

/** The usual report, and the counts in the file that the option `output` names. */
class TallyReporter extends Mocha.reporters.Spec {
  constructor(runner: Mocha.Runner, options: Mocha.MochaOptions) {
    super(runner, options);
    runner.on("retry", (test, error) => console.log(`      Trying again: ${test.title}\n      ${error.message}`));
    runner.once("end", () => writeFileSync(options.reporterOptions.output, JSON.stringify(tallyOf(this.stats))));
  }
}

module.exports = TallyReporter;
