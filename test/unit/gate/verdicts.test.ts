import assert from "node:assert/strict";
import { deadlineFor } from "../../../src/gate/deadlines";
import { asksNoMore, combined, insisted, onlyReads, sameFiles, tightened } from "../../../src/gate/verdicts";
import type { Verdict } from "../../../src/policy/verdict";
import { Project, type Options } from "../project";

describe("verdicts in the gate", () => {
  const project = new Project();
  const write = (path: string, options?: Options) => project.check("write_file", { path }, options);
  const allowed = () => write("a", { mode: "accept_edits" });
  const denied = () => write("a", { mode: "plan" });
  const counted = (seconds?: number, path = "a") =>
    write(path, { policies: [{ name: "P", required_tools: ["write_file"], auto_approve_after: seconds }] });
  const summary = ({ decision, always, reasons }: Verdict) => [decision, always, reasons.map(({ action }) => action)];

  it("stand or fall together, with a grant only where each call has one", () => {
    for (const [verdicts, expected] of [
      [
        [allowed(), allowed()],
        ["allow", [], ["creates a", "creates a"]],
      ],
      [
        [allowed(), write("b")],
        ["ask", ["edit(b)"], ["creates b"]],
      ],
      [
        [write("b"), denied()],
        ["deny", [], ["creates a"]],
      ],
      [
        [write("lib/a"), write("lib/b")],
        ["ask", ["edit(lib/**)"], ["creates lib/a", "creates lib/b"]],
      ],
      [
        [write("b"), write(".git/a")],
        ["ask", [], ["creates b", "creates .git/a"]],
      ],
    ] as const)
      assert.deepEqual(summary(combined(verdicts)), expected);
    const contained = project.command("regen", { sandbox: "contain", platform: "linux" });
    assert.equal(combined([allowed(), contained]).decision, "contain");
    const { risk, effects } = combined([write("a"), write("~/a"), write("b")]);
    assert.deepEqual([risk, effects.length], ["critical", 3]);
  });

  it("only get stricter by an objection or a review, which no grant, model or countdown answers", () => {
    for (const stricter of [(it: Verdict) => tightened(it, "no", "ask"), (it: Verdict) => insisted(it, "ask")]) {
      assert.deepEqual(stricter(denied()), denied());
      for (const verdict of [allowed(), write("a"), counted(5), project.command("pwd")].map(stricter)) {
        const { decision, always, grants, reasons } = verdict;
        assert.deepEqual([decision, always, grants, reasons[0]!.needsPerson], ["ask", [], [], true]);
        assert.ok(reasons.every((reason) => reason.decision === "ask"));
        assert.equal(deadlineFor(verdict, 0), undefined);
      }
    }
    assert.deepEqual(summary(tightened(write("a"), "no", "ask"))[2], ["may break a guardrail", "creates a"]);
    const why = (verdict: Verdict) => insisted(verdict, "ask").reasons.map(({ because }) => because);
    assert.deepEqual([allowed(), write(".git/a")].flatMap(why), ["only a person decides this", "a protected path"]);
    assert.equal(insisted(counted(5), "ask").reasons[0].approvalPolicy?.name, "P");
    assert.deepEqual(summary(insisted(project.command("touch a"), "ask"))[2], ["creates a"]);
  });

  it("take an approval for what was shown, and for no more", () => {
    const restricted = write("a", { ask: ["edit(a)"] });
    for (const [now, approved, isUnseen, holds] of [
      [write("a"), combined([write("a"), write("b")]), false, true],
      [combined([write("a"), write("b")]), write("a"), false, false],
      [project.command("regen"), project.command("other"), false, false],
      [restricted, write("a"), undefined, true],
      [restricted, write("a"), true, false],
      [counted(5), counted(5), true, true],
      [counted(), counted(5), true, false],
    ] as const)
      assert.equal(asksNoMore(now, approved, isUnseen), holds);
  });

  it("tell files apart by where they lead, and a fetch from a read", () => {
    assert.deepEqual([sameFiles(write("away/a"), write("~/a")), sameFiles(write("a"), write("b"))], [true, false]);
    assert.ok(sameFiles(write("a"), project.command("touch a")));
    const reads = (line: string) => project.command(line).effects.every(onlyReads);
    assert.deepEqual(["cat todo.txt", "curl https://example.com", "rm todo.txt"].map(reads), [true, false, false]);
  });

  it("count down only where every reason does, and before the timeout", () => {
    for (const [verdict, timeout, mayApprove, expected] of [
      [write("a"), 0, true, undefined],
      [write("a"), 9, true, "reject 9"],
      [counted(5), 0, undefined, "once 5"],
      [counted(5), 9, true, "once 5"],
      [counted(5), 5, true, "reject 5"],
      [counted(5), 0, false, undefined],
      [combined([counted(7, "b"), counted(5)]), 0, true, "once 7"],
      [combined([counted(5), write("b")]), 0, true, undefined],
    ] as const) {
      const deadline = deadlineFor(verdict, timeout, mayApprove);
      assert.equal(deadline && `${deadline.choice} ${deadline.seconds}`, expected);
    }
  });
});
