import assert from "node:assert/strict";
import { nobody } from "../../../src/approvers/combinations";
import { Run } from "../../../src/engine/run";
import { draftRequest, ROOT } from "../../support/draft-request";
import { eventually } from "../../support/eventually";
import { Cli, DONE, writes } from "../cli/cli";
import { useBackend, type Driver, type Shown } from "./contract-bench";

export type { Driver, Fault, Shown } from "./contract-bench";

const MARKUP = [
  "<!channel> <@U123> @everyone @here <@&42> <https://example.com|a link>",
  "<b>bold</b> </pre></code><script>alert(1)</script> &amp; <img src=x onerror=alert(1)>",
  "*star* _under_ ~wave~ ||spoiler|| [text](https://example.com) ``` `tick`",
];
const SECRET = `ghp_${"a1B2".repeat(9)}`;

interface Limits {
  /** A backend that is itself the server has no service to be limited or cut off by. */
  readonly callsOut?: boolean;
}

/** What every remote backend must do. `start` makes a new local server for each test. */
export function contract(name: string, start: () => Promise<Driver>, { callsOut = true }: Limits = {}) {
  describe(`the ${name} backend's contract`, () => {
    const bench = useBackend(name, start);
    const ends = (shown: Shown, ending: RegExp) =>
      eventually(async () => assert.match((await bench.driver.ending(shown)) ?? "", ending));

    /** A later rejection is what counts, so whatever came before it decided nothing. */
    async function decidesNothing(act: (shown: Shown) => Promise<void>) {
      const { write, project } = bench.open();
      const outcome = write("a.txt");
      const shown = await bench.shown("a.txt");
      await act(shown);
      await bench.driver.answer(shown, "reject", { feedback: "the real answer" });
      assert.match((await outcome).text, /the real answer/);
      assert.equal(project.has("a.txt"), false);
    }

    it("shows the tool, the risk and the diff, and approves once", async () => {
      const { write, project } = bench.open();
      const outcome = write("todo.txt", "one\nthree\n");
      const shown = await bench.shown("todo.txt");
      for (const part of [/write_file/, /(medium|high)/, /-two/, /\+three/]) assert.match(shown.text, part);
      assert.equal(project.read("todo.txt"), "one\ntwo\n");
      await bench.driver.answer(shown, "once");
      assert.equal((await outcome).status, "done");
      assert.equal(project.read("todo.txt"), "one\nthree\n");
      await ends(shown, new RegExp(`Approved by .*${name === "http" ? "the dashboard" : name}`));
    });

    it("approves always, and the grant then spares the service", async () => {
      const { write } = bench.open();
      const outcome = write("src/a.txt");
      await bench.driver.answer(await bench.shown("src/a.txt"), "always");
      assert.equal((await outcome).status, "done");
      assert.equal((await write("src/b.txt")).status, "done");
      assert.equal((await bench.driver.shown()).length, 1);
    });

    it("rejects, and gives the feedback to the agent", async () => {
      const { write, project } = bench.open();
      const outcome = write("a.txt");
      const shown = await bench.shown("a.txt");
      await bench.driver.answer(shown, "reject", { feedback: "Use b.txt, please" });
      const { status, text } = await outcome;
      assert.deepEqual([status, project.has("a.txt")], ["rejected", false]);
      assert.match(text, /They said: Use b\.txt, please/);
      await ends(shown, /Rejected by/);
    });

    it("rejects at the timeout, and says so on both sides", async () => {
      const { write, project } = bench.open({ timeout: 1 });
      const outcome = write("a.txt");
      const shown = await bench.shown("a.txt");
      assert.match((await outcome).text, /rejected by the timeout of 1 s/);
      assert.equal(project.has("a.txt"), false);
      await ends(shown, /Rejected by the timeout/);
    });

    it("withdraws the request of a run that stops", async () => {
      const { write, stop, project } = bench.open();
      const outcome = write("a.txt");
      const shown = await bench.shown("a.txt");
      stop.abort();
      assert.deepEqual([(await outcome).status, project.has("a.txt")], ["cancelled", false]);
      await ends(shown, /Withdrawn/);
    });

    it("ignores a stranger's answer", () =>
      decidesNothing((shown) => bench.driver.answer(shown, "once", { stranger: true })));

    it("ignores malformed replies", () => decidesNothing((shown) => bench.driver.garble(shown)));

    it("lets neither a late nor a repeated answer decide the same call again", async () => {
      const { write, project } = bench.open();
      const refused = write("a.txt");
      const first = await bench.shown("a.txt");
      await bench.driver.answer(first, "reject");
      assert.equal((await refused).status, "rejected");
      const again = write("a.txt");
      const second = await bench.shown("a.txt", first);
      for (const choice of ["once", "once", "always"] as const) await bench.driver.answer(first, choice);
      await bench.driver.answer(second, "reject", { feedback: "still no" });
      assert.match((await again).text, /still no/);
      assert.equal(project.has("a.txt"), false);
      await ends(first, /Rejected by/);
    });

    for (const fault of callsOut ? (["429", "5xx", "drop"] as const) : []) {
      it(`tries again after a ${fault}, and shows the request once`, async () => {
        const { write } = bench.open();
        await bench.driver.fail(fault);
        const outcome = write("a.txt");
        await bench.driver.answer(await bench.shown("a.txt"), "once");
        assert.equal((await outcome).status, "done");
        assert.equal((await bench.driver.shown()).length, 1);
      });
    }

    it("never approves in an outage, and tells the user", async () => {
      await bench.driver.fail("outage");
      // The retries of a real outage last longer than a test should.
      const { write, project } = bench.open({ timeout: 1.5 });
      const { status, text } = await write("a.txt");
      assert.match(`${status}: ${text}`, new RegExp(`^denied: .*${name} could not be asked|^rejected: .*the timeout`));
      assert.equal(project.has("a.txt"), false);
    });

    it("delivers a diff of 1 MB whole", async () => {
      const lines = Array.from({ length: 20_000 }, (_, at) => `line ${at} `.padEnd(50, "é."));
      const outcome = bench.open().write("big.txt", `${lines.join("\n")}\n`);
      const shown = await eventually(async () => {
        const found = await bench.shown("big.txt");
        assert.ok(found.text.includes(lines.map((line) => `+${line}`).join("\n")), "The diff is not whole.");
        return found;
      });
      await bench.driver.answer(shown, "once");
      assert.equal((await outcome).status, "done");
    });

    it("keeps markup and mentions as text", async () => {
      const outcome = bench.open().write("a.txt", `${MARKUP.join("\n")}\n`);
      const shown = await eventually(async () => {
        const found = await bench.shown("a.txt");
        for (const line of MARKUP) assert.ok(found.text.includes(line), `No ${line} in:\n${found.text}`);
        return found;
      });
      await bench.driver.answer(shown, "once");
      assert.equal((await outcome).status, "done");
    });

    it("masks a secret, and still writes it", async () => {
      const { write, project } = bench.open();
      const outcome = write("a.txt", `use ${SECRET} here\n`);
      await bench.driver.answer(await bench.shown("use *** here"), "once");
      await outcome;
      assert.equal(project.read("a.txt"), `use ${SECRET} here\n`);
      assert.ok(!JSON.stringify(await bench.driver.shown()).includes(SECRET));
    });

    it("shows a draft's report as text within its limits, and takes feedback on it", async () => {
      const { backends, live } = bench.open();
      const commits = [...MARKUP, SECRET, ...Array<string>(300).fill("More work")].map((subject) => {
        return { repository: ROOT, hash: "1a2b3c4d", subject };
      });
      const { approver } = backends.approverFor("run", new Run("run", live).policy, nobody(assert.fail));
      const settled = new AbortController();
      const answer = approver.ask(draftRequest({ commits }), settled.signal);
      const shown = await bench.shown("The draft is ready: 2 files, 304 commits");
      for (const part of ["npm test", "+fresh", "dist", ...MARKUP]) assert.ok(shown.text.includes(part), part);
      assert.ok(!shown.text.includes(SECRET));
      await bench.driver.answer(shown, "reject", { feedback: "Add a test" });
      settled.abort(await answer);
      assert.equal(settled.signal.reason.feedback, "Add a test");
      await ends(shown, /Sent back by/);
    });

    it("gives each of 100 waiting requests its own answer", async function () {
      this.timeout(60_000);
      const { write, project } = bench.open();
      const files = Array.from({ length: 100 }, (_, at) => `note-${at}.txt`);
      const outcomes = files.map((file) => write(file));
      await eventually(async () => assert.equal((await bench.driver.shown()).length, files.length));
      const all = await bench.driver.shown();
      for (const [at, file] of [...files.entries()].reverse()) {
        const shown = all.find(({ text }) => text.includes(file))!;
        await (at % 2
          ? bench.driver.answer(shown, "reject", { feedback: `not ${file}` })
          : bench.driver.answer(shown, "once"));
      }
      for (const [at, { text }] of (await Promise.all(outcomes)).entries()) {
        assert.equal(project.has(files[at]!), at % 2 === 0, text);
        if (at % 2) assert.ok(text.endsWith(`not ${files[at]}`), text);
      }
    });

    describe("in a daemon run", () => {
      const cli = new Cli();

      it("approves a call, and the process then ends", async () => {
        const { driver } = bench;
        cli.configure(`approval: ${JSON.stringify({ approvers: driver.approvers })}\n`);
        cli.variables = driver.variables;
        cli.model.script(writes("a.txt"), DONE);
        const run = cli.start(["run", "write it", "--daemon", "--approval", name]);
        run.child.stderr.on("data", () => driver.told?.(run.stderr));
        const ended = run.code.then(() => assert.fail(`It ended unasked:\n${run.stderr}`));
        await driver.answer(await Promise.race([bench.shown("a.txt"), ended]), "once");
        assert.equal(await run.code, 0, run.stderr);
        assert.equal(cli.project.read("a.txt"), "new\n");
      });
    });
  });
}
