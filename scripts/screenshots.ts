import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import path from "node:path";
import { chromium, type Locator } from "playwright-core";
import { command, edit, oneTurnEach, plan, read, write } from "../test/support/calls";
import { ConversationView } from "../test/support/conversation";
import { eventually } from "../test/support/eventually";
import { Folder } from "../test/support/folder";
import { RunsView } from "../test/support/runs-view";
import { Session } from "../test/support/session";
import { sampleFiles } from "../test/support/tour";
import { BROWSER_ARGS, locateChromium } from "./editor/locate";
import { ROOT, runScript } from "./project";

const IMAGES = path.join(ROOT, "docs/images");
const SIZE = { width: 1100, height: 760 };
const SETTINGS = {
  "breadcrumbs.enabled": false,
  "comments.openView": "never",
  "diffEditor.renderSideBySide": false,
  "diffEditor.renderOverviewRuler": false,
  "editor.fontSize": 12,
  "workbench.hover.delay": 60_000,
};
const PLAN = `# Add discount codes

1. Add \`discounts.js\`, with the percentage of each code.
2. Give \`cartTotal\` an optional code, and round to whole cents.
3. Leave the total as it is for an unknown code.

## Check

Run \`npm test\`.
`;
const DISCOUNTS = `const PERCENT = new Map([["WELCOME", 10]]);

exports.discounted = (cents, code) =>
  Math.round(cents * (1 - (PERCENT.get(code) ?? 0) / 100));
`;
const TOTAL = "items.reduce((sum, item) => sum + item.cents * item.quantity, 0)";

async function take({ editor }: Session, name: string, ...shown: Locator[]): Promise<void> {
  for (const part of shown) await part.first().waitFor();
  await editor.page.mouse.move(0, 0);
  // A focused status item shows its tooltip.
  await editor.page.evaluate(() => document.querySelector<HTMLElement>(".statusbar :focus")?.blur());
  console.log(`Wrote ${await editor.screenshot(path.join(IMAGES, name))}`);
}

/** Colours come a moment after the text. */
function coloured(within: Locator, text: string): Locator {
  return within.locator("span[class^=mtk]:not(.mtk1)", { hasText: text });
}

function colouredCode({ editor }: Session, text: string): Locator {
  return coloured(editor.page.locator(".editor-instance"), text);
}

function readyCard({ editor }: Session, text: string): Locator {
  return new ConversationView(editor).card(text).locator(".primary[aria-disabled=false]");
}

async function fixTheTest(session: Session): Promise<void> {
  const { editor, model } = session;
  const view = new ConversationView(editor);
  model.script(
    { calls: [read("cart.test.js"), read("cart.js")] },
    {
      text: "`cartTotal` ignores each item's quantity.",
      calls: [edit("cart.js", "item.cents, 0", "item.cents * item.quantity, 0")],
    },
    { calls: [command("npm test")] },
    { text: "The tests pass. `cartTotal` in [cart.js](cart.js:3) now multiplies each price by its **quantity**." },
  );
  await editor.runAgent("Fix the failing test.");
  const inserted = editor.diff.locator(".char-insert");
  await take(session, "review.png", inserted, coloured(editor.proposal, "return"), readyCard(session, "cart.js"));

  await editor.answer("Approve once");
  await editor.notification("npm test").waitFor();
  const offer = editor.notification("Assent can contain commands");
  await offer.hover();
  await offer.getByRole("button", { name: "Clear Notification" }).click();
  await offer.waitFor({ state: "hidden" });
  await editor.openFile("cart.test.js");
  await take(session, "command.png", colouredCode(session, "const"), readyCard(session, "npm"));

  await editor.answer("Approve always");
  await view.reply("The tests pass").waitFor();
  await editor.tidy();
  await view.frame.getByRole("link", { name: "cart.js" }).last().click();
  const code = colouredCode(session, "return");
  await take(session, "conversation.png", code, view.button("Review changes"));
}

async function addDiscounts(session: Session): Promise<void> {
  const { editor } = session;
  await editor.reset();
  await editor.switchMode("Plan");
  const calls = [
    write("discounts.js", DISCOUNTS),
    edit("cart.js", "/** The price", 'const { discounted } = require("./discounts");\n\n/** The price'),
    edit(
      "cart.js",
      `(items) {\n  return ${TOTAL};`,
      `(items, code) {\n  const cents = ${TOTAL};\n  return discounted(cents, code);`,
    ),
  ];
  await session.play("Add discount codes.", { calls: [read("cart.js")] }, { calls: [plan(PLAN)] }, { calls });
  await take(session, "plan.png", colouredCode(session, "Check"), readyCard(session, "plan"));

  await editor.answer("Review each");
  const entry = editor.diffEntry("cart.js");
  await take(
    session,
    "multi-file.png",
    entry.locator(".char-insert"),
    coloured(entry, "return"),
    readyCard(session, "2 files"),
  );
}

async function previewACodemod(session: Session): Promise<void> {
  const { editor } = session;
  await editor.answer("Reject");
  await editor.reset();
  await session.play("Rename cartTotal to totalOf.", { calls: [command("perl -pi -e s/cartTotal/totalOf/g *.js")] });
  await editor.answer("Preview");
  const entry = editor.diffEntry("cart.test.js");
  await take(session, "preview.png", entry.locator(".char-insert"), readyCard(session, "Ran in the sandbox"));
}

async function runSeveral(session: Session): Promise<void> {
  const { editor, model } = session;
  const view = new ConversationView(editor);
  await editor.answer("Reject");
  await editor.reset();
  await session.play("Add discounts.", { calls: [write("discounts.js", DISCOUNTS)] });
  await view.card("discounts.js").waitFor();
  await view.newRun();
  await editor.switchMode("Plan");
  model.script({ calls: [read("cart.js")] }, { text: "Tax belongs in `cartTotal`, after the sum", fault: "stall" });
  await view.send("Plan sales tax.");
  const runs = new RunsView(editor);
  await editor.openFile("cart.js");
  await take(session, "runs.png", view.reply("Tax"), runs.row("working"), colouredCode(session, "return"));
  await editor.palette("Assent: Stop All Runs");
}

async function reviewADraft(session: Session): Promise<void> {
  const { editor } = session;
  const identity = ["git config user.name Sample", "git config user.email sample@example.com"];
  execSync(["git init", ...identity, "git add .", "git commit -m Begin"].join(" && "), {
    cwd: editor.workspace.root,
    stdio: "ignore",
  });
  await editor.switchMode("Draft");
  const calls = [write("discounts.js", DISCOUNTS), edit("cart.js", "item.cents, 0", "item.cents * item.quantity, 0")];
  const rest = [command("npm test"), command('git add . && git commit -m "Add discount codes"')];
  await session.play("Fix the total, and add discount codes.", { calls }, ...oneTurnEach(rest));
  await editor.comment("discounts.js", "WELCOME", "Read the codes from a file.");
  await editor.palette("Notifications: Clear All Notifications");
  await take(session, "draft-review.png", editor.commentThread("Read the codes"), readyCard(session, "1 comment"));
}

async function answerOnTheDashboard(session: Session): Promise<void> {
  const { editor } = session;
  new Folder(editor.profile.assentHome).write({
    "config.yaml": "approval: {backend: http, delay: 0}\n",
    ".env": "APPROVAL_HTTP_LISTEN=127.0.0.1:0\n",
  });
  await session.start(command("npm test"), edit("cart.js", "item.cents, 0", "item.cents * item.quantity, 0"));
  await editor.answer("Copy Link", "waits on the dashboard");
  const link = await eventually(async () => {
    const copied = await editor.page.evaluate(() => navigator.clipboard.readText());
    assert.match(copied, /^http/);
    return copied;
  });
  const browser = await chromium.launch({ executablePath: locateChromium(), args: BROWSER_ARGS });
  try {
    const page = await browser.newPage({ viewport: SIZE });
    await page.goto(link);
    await page.getByRole("button", { name: "Approve once" }).click();
    await page.locator(".row", { hasText: "cart.js" }).click();
    await page.locator("#approve:enabled").waitFor();
    await page.mouse.move(0, 0);
    const file = path.join(IMAGES, "dashboard.png");
    await page.screenshot({ path: file });
    console.log(`Wrote ${file}`);
  } finally {
    await browser.close();
  }
}

/** Each starts from the sample as it is shipped. */
const SCENES: Record<string, readonly ((session: Session) => Promise<void>)[]> = {
  requests: [fixTheTest, addDiscounts, previewACodemod, runSeveral],
  draft: [reviewADraft],
  dashboard: [answerOnTheDashboard],
};

async function play(scene: string): Promise<void> {
  const steps = SCENES[scene];
  if (!steps) throw new Error(`Usage: npm run screenshots -- [${Object.keys(SCENES).join(" | ")}]...`);
  const session = await Session.start({ files: sampleFiles(), settings: SETTINGS });
  try {
    await session.editor.page.setViewportSize(SIZE);
    for (const step of steps) await step(session);
  } catch (error) {
    await session.editor.screenshot("screenshots");
    throw error;
  } finally {
    await session.close();
  }
}

// Takes the docs' pictures from the installed package, with a scripted model.
runScript(async () => {
  for (const scene of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SCENES)) await play(scene);
});
