import assert from "node:assert/strict";
import fc from "fast-check";
import { Project } from "../project";
import { lines } from "./generated-lines";

const RUNS = { seed: 7, numRuns: 400 };
const STRICTNESS = ["allow", "ask", "deny"];
const RULES = [
  "run(git *)",
  "run(cat *)",
  "run(./planted *)",
  "run(* -o *)",
  "read(.env)",
  "read(lib/**)",
  "read(~/**)",
  "edit(**)",
  "delete(**)",
  "@checks",
  "bash",
  "fetch(*)",
];

describe("properties of every verdict", () => {
  const project = new Project();
  const rules = fc.subarray(RULES, { maxLength: 4 });
  const mode = fc.constantFrom("default", "accept_edits", "plan", "dont_ask", "bypass");
  const policy = fc.record({
    mode,
    allow: rules,
    ask: fc.subarray(RULES, { maxLength: 1 }),
    deny: fc.subarray(RULES, { maxLength: 1 }),
  });
  const line = lines();

  it("a further deny rule never loosens it", () => {
    const property = fc.property(line, policy, fc.constantFrom(...RULES), (command, options, rule) => {
      const [before, after] = [options.deny, [...options.deny, rule]].map(
        (deny) => project.command(command, { ...options, deny }).decision,
      );
      assert.ok(STRICTNESS.indexOf(after) >= STRICTNESS.indexOf(before));
    });
    fc.assert(property, RUNS);
  });

  it("the order of rules is irrelevant", () => {
    const property = fc.property(line, mode, rules, rules, rules, (command, mode, allow, ask, deny) => {
      const reversed = { mode, allow: allow.toReversed(), ask: ask.toReversed(), deny: deny.toReversed() };
      assert.equal(
        project.command(command, reversed).decision,
        project.command(command, { mode, allow, ask, deny }).decision,
      );
    });
    fc.assert(property, RUNS);
  });

  it("what Approve always saves allows the line", () => {
    const property = fc.property(line, (command) => {
      const allow = project.command(command).always;
      if (allow.length > 0) assert.equal(project.command(command, { allow }).decision, "allow");
    });
    fc.assert(property, RUNS);
  });

  it("no input throws, or is refused for a fault of our own", () => {
    const noise = fc.string({
      unit: fc.constantFrom(..."$(){}[]<>|&;'\"`\\ \n#~*?!=-/.,a1", "cat ", "for ", "if ", "<<", "é"),
      maxLength: 30,
    });
    const property = fc.property(fc.oneof(line, noise), fc.constantFrom("linux", "darwin"), (command, platform) => {
      const { decision, reasons } = project.command(command, { platform });
      assert.notEqual(decision, "deny", reasons[0].because);
    });
    fc.assert(property, { ...RUNS, numRuns: 3000 });
  });
});
