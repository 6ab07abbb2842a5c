import type { CallResult, Message, Model, ReplyPart } from "./model";

const TOUR_CALL = "tour_";
const DRAFT_CALL = "draft_tour_";

const FILE = "cart.js";
const SIGNATURE = "function cartTotal(";
const FAULT = "sum + item.cents, 0";
const FIX = "sum + item.cents * item.quantity, 0";

const DISCOUNT_FILE = "discount.js";
const DISCOUNT_DOC = "/** Takes a percentage off a price in cents, and rounds to whole cents. */";
const DISCOUNT = `/** Takes a percentage off. */
exports.discounted = (cents, percent) => Math.round(cents * (1 - percent / 100));
`;
const DISCOUNT_TEST = `const assert = require("node:assert/strict");
const { test } = require("node:test");
const { discounted } = require("./discount");

test("a discount is rounded to whole cents", () => {
  assert.equal(discounted(999, 10), 899);
});
`;
const REVIEW =
  "Now you review it all, once. Click the + beside a line to comment on it, and Send Comments for another round. " +
  "Or Apply, which writes the files and can be undone.";

interface Step {
  readonly say: string;
  readonly tool: string;
  readonly input: object;
}

/** Yields each step, takes its result, and returns the last words. */
type Script = Generator<Step, string, CallResult>;

const runTests = (say: string): Step => ({ say, tool: "execute_command", input: { command: "npm test" } });
const passed = ({ status, text }: CallResult): boolean => status === "done" && text.endsWith("[Exit code 0]");

/** Fixes the failing test of media/sample through the real tools, with no model and no network. */
export function tourModel(): Model {
  return scripted(TOUR_CALL, tour);
}

/** Adds a feature to media/sample. It is meant for a run in Draft mode, and answers one round of comments. */
export function draftTourModel(): Model {
  return scripted(DRAFT_CALL, (messages) => (messages.some(isFirstRoundsEnd) ? draftRevision() : draftTour()));
}

/** The script that a conversation was cut off in, if any. A real model must not take over from it unasked. */
export function unfinishedTour(messages: readonly Message[]): Model | undefined {
  const reply = messages.findLast(({ role }) => role === "assistant");
  if (reply && isFirstRoundsEnd(reply)) return draftTourModel();
  const last = messages.findLast((message) => message.role === "assistant" || isTask(message));
  const called = (prefix: string): boolean =>
    last?.role === "assistant" && last.parts.some((part) => part.type === "call" && part.id.startsWith(prefix));
  return called(TOUR_CALL) ? tourModel() : called(DRAFT_CALL) ? draftTourModel() : undefined;
}

function isTask(message: Message): boolean {
  return message.role === "user" && !message.note;
}

function isFirstRoundsEnd(message: Message): boolean {
  return (
    message.role === "assistant" && message.parts.some((part) => part.type === "text" && part.text.endsWith(REVIEW))
  );
}

function scripted(callPrefix: string, scriptFor: (messages: readonly Message[]) => Script): Model {
  return {
    name: "Scripted tour (not an AI model)",
    respond({ messages, onText }) {
      const isStart = (message: Message): boolean => isTask(message) || isFirstRoundsEnd(message);
      const results = messages
        .slice(messages.findLastIndex(isStart))
        .flatMap((message) => (message.role === "tool" ? message.results : []));
      const script = scriptFor(messages);
      const { done, value } = results.reduce((_, result) => script.next(result), script.next());
      const text = done ? value : value.say;
      const parts: ReplyPart[] = [{ type: "text", text }];
      if (!done)
        parts.push({ type: "call", id: `${callPrefix}${messages.length}`, tool: value.tool, input: value.input });
      onText(text);
      return Promise.resolve({ parts, end: "complete" });
    },
  };
}

function* tour(): Script {
  const source = yield {
    say:
      "This is a scripted tour, not an AI model: whatever the task, it tries to fix the sample's failing test. " +
      "The tools and prompts are real. First it reads the code, which by default needs no approval.",
    tool: "read_file",
    input: { path: FILE },
  };
  if (source.status !== "done") return `${setback(source, `reading ${FILE}`)} The tour needs the sample project.`;
  if (!source.text.includes(SIGNATURE)) return `This ${FILE} is not the sample's, so the tour ends here.`;

  const before = yield runTests(
    "Next, the tests. That runs code, so by default Assent asks. " +
      "Approve once allows this one call. Approve always also saves the rule that the prompt names.",
  );
  if (passed(before)) return "The tests already pass, so there is nothing to fix.";
  const ran = before.status === "done";
  const finding = ran ? "The test run failed." : setback(before, "the test run");
  if (!source.text.includes(FAULT)) return `${finding} The line that the script can fix has changed, so it ends here.`;

  const edit = yield {
    say:
      `${finding} In the code, cartTotal ignores each item's quantity. By default the fix opens as a diff before ` +
      "anything is written. You can edit its right side: what it holds when you approve is what gets written. " +
      "Reject leaves the file alone.",
    tool: "edit_file",
    input: { path: FILE, old_string: FAULT, new_string: FIX },
  };
  if (edit.status !== "done") return `${setback(edit, "the edit")} The fix was not made. Run the tour again to retry.`;
  const written = edit.text.includes("The user edited") ? "Your version was written." : "The fix was written.";
  if (!ran) return `${written} It is untested: run npm test to check it.`;

  const after = yield runTests(`${written} Now the tests again. If you chose Approve always, there is no prompt.`);
  if (after.status !== "done") return `${setback(after, "the test run")} The change is written, but untested.`;
  return passed(after)
    ? "The tests pass, and that ends the scripted tour. Click the mode in the status bar to see the other modes. " +
        "For tasks of your own, choose a real model."
    : `The tests still fail. A real model would try again, but the script ends here: look at cartTotal in ${FILE}.`;
}

function* draftTour(): Script {
  const source = yield {
    say:
      "This run is in Draft mode, and scripted too. It works in a private copy of the sample, where nothing asks. " +
      "Watch the Explorer: these files do not appear in it.",
    tool: "write_file",
    input: { path: DISCOUNT_FILE, content: DISCOUNT },
  };
  if (source.status !== "done") return setback(source, `writing ${DISCOUNT_FILE}`);
  const test = yield {
    say: "And a test for it.",
    tool: "write_file",
    input: { path: "discount.test.js", content: DISCOUNT_TEST },
  };
  if (test.status !== "done") return setback(test, "writing the test");
  const run = yield runTests("The tests run in the copy, unasked.");
  return `${passed(run) ? "They pass." : "They did not pass."} ${REVIEW}`;
}

function* draftRevision(): Script {
  const edit = yield {
    say: "A model would now do what you wrote. The script cannot read it, so it makes a change of its own.",
    tool: "edit_file",
    input: { path: DISCOUNT_FILE, old_string: "/** Takes a percentage off. */", new_string: DISCOUNT_DOC },
  };
  return edit.status === "done"
    ? "The review now opens with only what changed since your last look. Apply still takes the whole draft."
    : "The script has no further change to make. For tasks of your own, choose a real model.";
}

function setback({ status }: CallResult, what: string): string {
  if (status === "rejected") return `You rejected ${what}, so it did not happen.`;
  if (status === "denied") return `A rule or the mode (see the status bar) denied ${what}.`;
  return `Something went wrong with ${what}.`;
}
