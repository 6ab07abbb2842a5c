import assert from "node:assert/strict";
import { command, edit, read, write } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { eventually } from "../support/eventually";
import type { Turn } from "../support/model-server";
import { RunsView } from "../support/runs-view";
import { useSession } from "../support/use-session";
import { assertEnded } from "../unit/tools/processes";

const DONE = { text: "Done." };
const STALL: Turn = { text: "Thinking", fault: "stall" };

describe("several runs", () => {
  const session = useSession();
  let view: ConversationView;
  let runs: RunsView;

  beforeEach(() => {
    view = new ConversationView(session().editor);
    runs = new RunsView(session().editor);
  });

  /** Starts a run, and waits until it has taken these turns. */
  async function start(task: string, ...turns: Turn[]): Promise<void> {
    const { editor, model } = session();
    model.script(...turns);
    await editor.runAgent(task);
    await model.request(turns.length - 1);
  }

  it("share the queue under their titles, and each keeps its own mode, cards and undo", async () => {
    const { editor, model } = session();
    const { workspace } = editor;
    await start("Write alpha.", { calls: [write("alpha.txt", "a\n")] });
    await view.card("alpha.txt").waitFor();
    await start("Write beta.", { calls: [write("beta.txt", "b\n")] });
    await editor.notification(/“Write beta\.”: .*beta\.txt/).waitFor();
    await editor.notification(/“Write alpha\.”: .*alpha\.txt/).waitFor();
    await editor.tab("beta.txt").and(editor.page.locator(".active")).waitFor();
    await editor.tab("alpha.txt").waitFor({ state: "hidden" });
    await editor.statusItem("Assent runs: 2 waiting").waitFor();
    await view.card(/Run: Write beta\..*beta\.txt/).waitFor();
    assert.equal(await view.card().count(), 1);
    const pending = await editor.pendingView();
    await pending
      .getByRole("treeitem", { name: /alpha\.txt/ })
      .getByText("“Write alpha.”")
      .waitFor();

    model.script(DONE);
    await editor.switchMode("Accept Edits");
    await runs.row("Write beta.: Accept Edits · done, in front").waitFor();
    await runs.row("Write alpha.: Default · waiting").waitFor();
    assert.deepEqual([workspace.has("alpha.txt"), workspace.has("beta.txt")], [false, true]);
    await editor.statusItem("Assent runs: 1 waiting").waitFor();

    model.script(DONE);
    await view.button("Waiting: Write alpha.").click();
    await editor.modeItem.filter({ hasText: "Default" }).waitFor();
    await view.call(/alpha\.txt.*waiting/).waitFor();
    await view.card("alpha.txt").locator(".primary").click();
    await runs.row("Write alpha.: Default · done, in front").waitFor();

    await runs.switchTo("Write beta.");
    await view.call("beta.txt").getByRole("button", { name: "Undo this call" }).click();
    await view.call(/beta\.txt.*undone/).waitFor();
    assert.deepEqual([workspace.has("alpha.txt"), workspace.has("beta.txt")], [true, false]);
  });

  it("leave each other's servers alone, and are stopped and closed one by one", async () => {
    const { editor, model } = session();
    const job = "node -e 'fs.writeFileSync(\"server.pid\", `pid ${process.pid}`); setInterval(() => 0, 1000)'";
    await start("Serve.", { calls: [{ tool: "execute_command", input: { command: job, background: true } }] });
    model.script(DONE);
    await editor.answer("Approve once");
    await editor.statusItem("Assent: 1 background job").waitFor();
    await view.newRun();
    await editor.statusItem("Assent runs: 1 background job").waitFor();
    await start("Think long.", STALL);
    await start("Think more.", STALL);
    await editor.statusItem("Assent runs: 2 working, 1 background job").waitFor();

    await runs.act("Think long.", "Stop");
    await runs.row("Think long.: Default · stopped").waitFor();
    await runs.row("Think more.: Default · working, in front").waitFor();
    await runs.act("Think more.", "Close Run");
    await editor.confirm("Stop and Close");
    await view.frame.getByRole("heading", { name: "What should the agent do?" }).waitFor();
    await runs.row("Think more.").waitFor({ state: "hidden" });
    await runs.row("Serve.: Default · done · 1 job").waitFor();
    await runs.act("Serve.", "Close Run");
    await editor.page.getByText("This stops 1 background job.").waitFor();
    await editor.confirm("Stop and Close");
    await assertEnded(editor.workspace.read("server.pid"), 1);
    await editor.statusItem(/Assent( runs)?: /).waitFor({ state: "hidden" });
  });

  it("keep Bypass in sight while it holds for another run", async () => {
    const { editor } = session();
    await start("Careful.", DONE);
    await start("Reckless.", DONE);
    await editor.modeItem.click();
    await editor.pick("Bypass");
    await editor.confirm("Bypass");
    await runs.row("Reckless.: Bypass").waitFor();
    await runs.switchTo("Careful.");
    await editor.statusItem("Bypass in 1 other run and new runs").waitFor();
    await editor.switchMode("Plan");
    await editor.statusItem(/Bypass in 1 other run$/).click();
    await runs.row("Reckless.: Default").waitFor();
    await runs.row("Careful.: Plan").waitFor();

    await editor.modeItem.click();
    await editor.pick("Bypass");
    await editor.confirm("Bypass");
    await start("Also reckless.", DONE);
    await editor.switchMode("Default");
    await editor.answer("Switch to Default", "The run “Careful.” is still in Bypass mode.");
    await runs.row("Careful.: Default").waitFor();
    await editor.statusItem("Bypass").waitFor({ state: "hidden" });
  });

  it("come back after a reload, each in its mode and with the edits to its request", async () => {
    const { editor, model } = session();
    const { workspace } = editor;
    workspace.write({ "back.ini": "tries = 1\n" });
    await start("Tune it.", { calls: [edit("back.ini", "1", "5")] });
    await editor.editProposal("5", "tries = 3\n");
    await view.newRun();
    await editor.switchMode("Accept Edits");
    await start("Log it.", { calls: [command("./log.sh")] });
    await editor.statusItem("Assent runs: 2 waiting").waitFor();

    await editor.reload();
    await runs.row("Tune it.: Default · waiting").waitFor();
    await runs.row("Log it.: Accept Edits · waiting, in front").waitFor();
    model.script(DONE, DONE);
    await editor.answer("Reject", /“Log it\.”: .*log\.sh/);
    await runs.row("Log it.: Accept Edits · done").waitFor();
    await editor.proposal.getByText("3").waitFor();
    assert.equal(await editor.notification("were not used").count(), 0);
    await editor.answer("Approve once", "back.ini");
    await eventually(() => assert.equal(workspace.read("back.ini"), "tries = 3\n"));
    await editor.idle();
  });

  it("are ten at most, of which a finished one makes room", async () => {
    const { editor } = session();
    await start("Finished.", DONE);
    for (let count = 1; count <= 10; count++) await start(`Busy ${count}.`, STALL);
    await editor.statusItem("Assent runs: 10 working").waitFor();
    await editor.palette("Assent: Run Agent");
    await editor.notification("10 runs are busy").waitFor();
    await editor.palette("Assent: Stop All Runs");
    await editor.idle();
  });

  describe("in drafts", () => {
    const lines = (first: string, last: string) => `${first}\n2\n3\n4\n5\n6\n7\n${last}\n`;
    /** A diff that is still opening would close the palette. */
    async function opened(file: string): Promise<void> {
      const { editor } = session();
      await editor
        .diffEntry(file)
        .or(editor.tab(`${file} (proposed`))
        .first()
        .waitFor();
    }
    async function apply(title: string, change: string): Promise<void> {
      const { editor } = session();
      await runs.switchTo(title);
      await editor.tab(title).and(editor.page.locator(".active")).waitFor();
      await editor.diffEntry("both.txt").getByText(change, { exact: true }).waitFor();
      await view.card().locator(".primary[aria-disabled=false]").click();
    }

    beforeEach(async function () {
      if (process.platform !== "linux") return this.skip();
      await session().editor.switchMode("Draft");
    });

    it("work at once, see nothing of each other, and both apply", async () => {
      const { editor, model } = session();
      const { workspace } = editor;
      workspace.write({ "both.txt": lines("first", "last") });
      const server = 'node -e \'http.createServer().listen(4100, () => fs.writeFileSync("/tmp/up", ""))\'';
      const serve = [
        { tool: "execute_command", input: { command: server, background: true } },
        command("until [ -e /tmp/up ]; do sleep 0.1; done"),
      ];
      // Its read outside the workspace asks, and so keeps it going while the other works.
      await start(
        "Top.",
        { calls: [...serve, command("sed -i s/first/FIRST/ both.txt")] },
        { calls: [read("~/notes.txt")] },
      );
      await editor.notification("notes.txt").waitFor();
      await start("Bottom.", { calls: [...serve, edit("both.txt", "last", "LAST"), command("cat both.txt")] }, DONE);
      assert.ok(model.toolResults.at(-1)!.includes(lines("first", "LAST").trim()));
      await runs.row(/^Bottom\.: Draft · ready for review · [\d.]+ \w+ · 1 job/).waitFor();
      await runs.row("Top.: Draft · waiting · 1 job").waitFor();

      model.script(DONE);
      await runs.switchTo("Top.");
      await view.card("notes.txt").locator("[aria-disabled=false]", { hasText: "Reject" }).click();
      await editor.statusItem("Assent runs: 2 ready for review").waitFor();
      await editor.notification("notes.txt").waitFor({ state: "hidden" });
      assert.equal(workspace.read("both.txt"), lines("first", "last"));
      await apply("Bottom.", "LAST");
      await runs.row("Bottom.: Draft · done").waitFor();
      await apply("Top.", "FIRST");
      await runs.row("Top.: Draft · done").waitFor();
      assert.equal(workspace.read("both.txt"), lines("FIRST", "LAST"));
    });

    it("show the diff of the run whose card is shown", async () => {
      const { editor } = session();
      const active = (title: string) => editor.tab(title).and(editor.page.locator(".active"));
      editor.workspace.write({ "both.txt": lines("first", "last") });
      await start("Upper.", { calls: [edit("both.txt", "first", "FIRST"), write("top.txt", "")] }, DONE);
      await opened("both.txt");
      await start("Lower.", { calls: [edit("both.txt", "last", "LAST"), write("bottom.txt", "")] }, DONE);
      await view.card("Run: Lower.").waitFor();
      await active("Lower.").waitFor();
      assert.equal(await editor.tab("").count(), await editor.tab("Lower.").count());

      await editor.notification("“Upper.”").getByText("Show diff").click();
      await view.card("Run: Upper.").waitFor();
      await editor.diffEntry("both.txt").getByText("FIRST", { exact: true }).waitFor();
      assert.equal(await editor.tab("Lower.").count(), 0);
      await view.card().locator(".primary[aria-disabled=false]").click();
      await runs.row("Upper.: Draft · done").waitFor();

      await runs.switchTo("Lower.");
      await editor.diffEntry("bottom.txt").waitFor();
      await editor.modeItem.click();
      await editor.pick("Bypass");
      await editor.page.getByText("This run's draft will be applied without a review.").waitFor();
      await editor.confirm("Cancel");
      await view.card().locator(".primary[aria-disabled=false]").click();
      await runs.row("Lower.: Draft · done").waitFor();
      assert.equal(editor.workspace.read("both.txt"), lines("FIRST", "LAST"));
    });

    it("keep their drafts when closed and over a reload, until those are applied or discarded", async () => {
      const { editor } = session();
      const { workspace } = editor;
      await start("Wanted.", { calls: [write("wanted.txt", "yes\n")] }, DONE);
      await editor.statusItem("Assent: ready for review").waitFor();
      await start("Unwanted.", { calls: [write("unwanted.txt", "no\n")] }, DONE);
      await editor.statusItem("Assent runs: 2 ready for review").waitFor();
      await opened("unwanted.txt");
      await editor.palette("Assent: Stop");
      await view.frame.getByText(/A draft waits \(\d/).waitFor();
      await runs.act(/^Wanted\./, "Close Run");
      await runs.row(/^Wanted\.: ready for review/).waitFor();
      await editor.switchMode("Plan");
      await view.newRun();

      await editor.reload();
      await editor.statusItem("Assent runs: 2 ready for review").click();
      await runs.act(/^Unwanted\./, "Show Draft Changes");
      await editor.diffEntry("unwanted.txt").waitFor();
      await runs.act(/^Unwanted\./, "Discard Draft");
      await editor.confirm("Discard Draft");
      await runs.row(/^Unwanted\./).waitFor({ state: "hidden" });
      await runs.act(/^Wanted\./, "Review Draft");
      await editor.modeItem.filter({ hasText: "Draft" }).waitFor();
      await view.card().locator(".primary[aria-disabled=false]").click();
      await editor.statusItem("ready for review").waitFor({ state: "hidden" });
      await eventually(() =>
        assert.deepEqual([workspace.read("wanted.txt"), workspace.has("unwanted.txt")], ["yes\n", false]),
      );
    });
  });
});
