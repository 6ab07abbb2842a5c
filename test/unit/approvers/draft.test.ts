import assert from "node:assert/strict";
import path from "node:path";
import { cardOf, wholeText } from "../../../src/approvers/card";
import { limitingRounds, reviewedFirst } from "../../../src/approvers/combinations";
import { askMasked } from "../../../src/approvers/presentation";
import type { Opinion } from "../../../src/approvers/reviewer";
import { requestOf } from "../../../src/approvers/webhook/wire";
import type { Answer } from "../../../src/gate/approver";
import { maskWith } from "../../../src/policy/secret-text";
import { draftRequest, ROOT } from "../../support/draft-request";

const SETTING = { run: "run", root: ROOT, mask: (text: string) => maskWith(text, []) };
const SECRET = `ghp_${"a1B2".repeat(9)}`;
const never = new AbortController().signal;

describe("a draft's review on a card", () => {
  it("has git-ignored output neither among its files nor in its diff", () => {
    const card = cardOf(draftRequest(), SETTING);
    assert.deepEqual(
      [card.title, card.subject],
      ["The draft is ready: 2 files, 1 commit", "a.ts (edited) +1 −1\nb.ts (new) +1"],
    );
    assert.doesNotMatch(card.diff!, /dist/);
    assert.match(wholeText(card), /Git-ignored output, which is not written\n {2}- dist \(12 files\)/);
  });

  it("masks a secret wherever a line is cut, and keeps each text on its line", () => {
    for (const room of [0, 180, 980]) {
      const text = `${"x".repeat(room)} ${SECRET}\nChecks\u202e`;
      const commits = [{ repository: ROOT, hash: "1a2b3c4", subject: text }];
      const card = cardOf(
        draftRequest({ commits, checks: [{ command: text, isOutdated: false }], notes: [text] }),
        SETTING,
      );
      assert.doesNotMatch(JSON.stringify(card), /a1B2|\u202e/);
      assert.equal(wholeText(card).match(/^Checks/gm)!.length, 1);
    }
  });

  it("goes to a webhook as data", () => {
    const checks = [{ command: "make", isOutdated: true }];
    const sinceLastLook = { files: draftRequest().changes!.files.slice(1) };
    const request = draftRequest({ checks, conflicts: [path.join(ROOT, "a.ts")], sinceLastLook });
    assert.deepEqual(JSON.parse(JSON.stringify(requestOf(cardOf(request, SETTING)))).context.draft, {
      id: "run",
      commits: [{ repository: ".", hash: "1a2b3c4d5e6f", subject: "Add a parser" }],
      checks: [{ command: "make", exit_code: null, outdated: true }],
      conflicts: ["a.ts"],
      notes: [],
      bytes: 12e6,
      ignored_output: ["dist"],
      changed_since_last_look: ["b.ts"],
    });
  });
});

describe("a draft's review that no person answers", () => {
  const nobody = { isAbsent: true, ask: () => assert.fail() };
  const reviewed = (verdict: Opinion["verdict"]) =>
    reviewedFirst(nobody, async () => ({ verdict, reason: "why" }))(draftRequest(), never);
  const feedbacks = (answers: Answer[]) =>
    answers.map(limitingRounds(() => {})).map((answer) => answer.choice === "reject" && answer.feedback);
  const objections = (texts: string, who: object) =>
    [...texts].map((feedback): Answer => ({ choice: "reject", feedback, ...who }));

  it("goes back on the reviewer's denial, and is kept where it is unsure", async () => {
    assert.deepEqual(feedbacks([await reviewed("deny"), await reviewed("escalate")]), ["why", undefined]);
  });

  it("is kept after three rounds of a program's objections, and never of a person's", () => {
    assert.deepEqual(feedbacks(objections("abcd", { by: "model", unseen: true })), ["a", "b", "c", undefined]);
    assert.deepEqual(feedbacks(objections("aaaa", { by: "webhook" })), ["a", "a", "a", undefined]);
    assert.deepEqual(feedbacks(objections("abcd", { by: "slack" })), [..."abcd"]);
    assert.deepEqual(feedbacks(objections("aaaa", {})), [..."aaaa"]);
  });
});

describe("a draft's review before an audience", () => {
  it("brings output along by its real path", async () => {
    const ask = askMasked(
      { ask: async ({ changes }) => ({ choice: "once", bring: [changes!.files.at(-1)!.path] }) },
      (text) => text.replace(ROOT, "~"),
    );
    assert.deepEqual(await ask(draftRequest(), never), { choice: "once", bring: [path.join(ROOT, "dist")] });
  });
});
