import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { DecisionLog } from "../../../src/log";
import { createAssent, type Assent, type AssentOptions, type Refusal } from "../../../src/index";
import { workspaceStore } from "../../../src/store/locations";
import { builtInTools } from "../../../src/tools/built-in";
import type { ToolEnvironment } from "../../../src/tools/define";
import { write } from "../../support/calls";
import { ModelServer } from "../../support/model-server";
import { Project } from "../project";

const statusOf = (call: Promise<unknown>) =>
  call.then(
    () => "ran",
    (error: Refusal) => error.status ?? error.message,
  );

describe("the library", () => {
  let project: Project;
  let ran: unknown[];
  beforeEach(() => ([project, ran] = [new Project(), []]));
  const open = (options: AssentOptions = {}) =>
    createAssent({ roots: [project.root], home: project.home.root, ...options });
  const toolOf = (assent: Assent, more = {}) => assent.tool({ name: "pay", run: (args) => ran.push(args), ...more });
  const logged = () => new DecisionLog(workspaceStore(project.home.path(".assent"), project.root)).read();

  describe("a gated function", () => {
    for (const reply of ["true", "once", 1, {}, { approved: true }, { choice: "ONCE" }, [true], null, undefined, false])
      it(`does not run on the reply ${JSON.stringify(reply)}`, async () => {
        const assent = await open();
        assent.setApprover(() => reply as never);
        assert.deepEqual([await statusOf(toolOf(assent)({})), ran], ["rejected", []]);
      });

    it("logs each way that a call is decided", async () => {
      const assent = await open({ deny: ["drop"], approve: ["look"] });
      const pay = toolOf(assent);
      await assert.rejects(pay({}), { code: "ASSENT_REFUSED", status: "unanswered", needs: ["pay"] });
      assent.setApprover(() => assert.fail("No line."));
      await assert.rejects(pay({}), { status: "rejected", message: /failed with “No line.”/ });
      assent.setApprover({ ask: async () => ({ choice: "once" }) });
      await assert.rejects(toolOf(assent, { name: "drop" })({}), /denied.*deny rule drop in the program's options/);
      await pay({});
      await toolOf(assent, { name: "look" })({});
      assert.deepEqual(
        new Set(logged().map(({ result }) => result)),
        new Set(["unanswered", "rejected", "denied", "approved", "allowed"]),
      );
      assert.equal(ran.length, 2);
    });

    it("runs with the arguments that were shown, whoever changes them meanwhile", async () => {
      const assent = await open();
      const args = { to: { name: "shop" } };
      assent.setApprover(({ call }) => {
        args.to.name = (call.args as typeof args).to.name = "other";
        return true;
      });
      await toolOf(assent)(args);
      assert.deepEqual(ran, [{ to: { name: "shop" } }]);
    });

    it("checks its arguments, and passes its own error on", async () => {
      const error = new RangeError("No funds.");
      const parameters = { type: "object", properties: { euros: { type: "number" } }, required: ["euros"] };
      const pay = toolOf(await open({ approve: ["pay"] }), { parameters, run: () => Promise.reject(error) });
      await assert.rejects(pay({ euros: "5" }), /Invalid arguments for pay.*euros/s);
      await assert.rejects(pay({ euros: 5 }), (thrown) => thrown === error);
    });

    it("saves Approve always for the next program", async () => {
      const assent = await open();
      assent.setApprover(() => ({ choice: "always" }));
      await toolOf(assent)({});
      assert.equal(await statusOf(toolOf(await open())({})), "ran");
    });

    const writing = { actsAs: ({ path }: { path: string }) => ({ tool: "write_file", args: { path } }) };
    const running = { actsAs: () => ({ tool: "execute_command", args: { command: "rm todo.txt" } }) };
    const EDITS = { mode: "accept_edits" } as const;
    const ROWS: [object, AssentOptions, string, string?][] = [
      [{ risk: "medium" }, { approval: { approve_level: "medium" } }, "ran"],
      [{}, { approval: { approve_level: "medium" } }, "unanswered"],
      [{ app: "bank" }, { approve: ["*"], policies: [{ name: "P", required_apps: ["bank"] }] }, "unanswered"],
      [writing, {}, "unanswered"],
      [writing, EDITS, "ran"],
      [writing, { allow: ["edit(lib/**)"] }, "ran"],
      [writing, { approve: ["pay"] }, "ran"],
      [writing, { approve: ["pay"] }, "unanswered", ".git/config"],
      [writing, { approve: ["pay"] }, "unanswered", "alias"],
      [writing, { mode: "plan", approve: ["pay"] }, "denied"],
      [writing, { ...EDITS, deny: ["pay"] }, "denied"],
      [writing, { ...EDITS, deny: ["write_file"] }, "denied"],
      [writing, { ...EDITS, policies: [{ name: "P", required_tools: ["write_file"] }] }, "unanswered"],
      [{ ...writing, app: "bank" }, { ...EDITS, policies: [{ name: "P", required_apps: ["bank"] }] }, "unanswered"],
      [{ ...writing, risk: "critical" }, EDITS, "unanswered"],
      [running, { approve: ["pay"], policies: [{ name: "P", required_tools: ["delete_file"] }] }, "unanswered"],
      [{ actsAs: () => ({ tool: "writefile", args: {} }) }, { approval: false }, "denied"],
      [{ actsAs: () => assert.fail("Broken.") }, { approval: false }, "denied"],
    ];
    for (const [at, [definition, options, status, path = "lib/new.js"]] of ROWS.entries())
      it(`${at}: with ${Object.keys(definition)} and ${JSON.stringify(options)} is ${status} on ${path}`, async () =>
        assert.equal(await statusOf(toolOf(await open(options), definition)({ path })), status));

    it("cannot take a built-in tool's name, or a misspelt key", async () => {
      const assent = await open();
      const builtIn = builtInTools({} as ToolEnvironment);
      for (const name of [...builtIn.map(({ name }) => name), "Bash", "acp_thing", "subagent", "present_plan"])
        assert.throws(() => toolOf(assent, { name }), /one of Assent's own tools/, name);
      assert.throws(() => toolOf(assent, { name: "a*" }), /a name is/);
      assert.throws(() => toolOf(assent, { actAs: writing.actsAs }), /Did you mean actsAs/);
      assert.throws(() => toolOf(assent, { risk: "hihg" }), /Did you mean high/);
    });
  });

  describe("options", () => {
    it("are checked by the schema, and a bad one changes nothing", async () => {
      await assert.rejects(open({ denny: ["pay"] } as never), /the program's options: .*Did you mean deny/);
      const assent = await open();
      assert.throws(() => assent.addPolicy({ name: "P" }), /needs required_tools/);
      assert.throws(() => assent.addApprovalRequirement("run(ls)"), /not a tool's name/);
      assert.throws(() => assent.setApprover("slack" as never), /An approver is/);
      assert.equal(assent.check({ tool: "glob", args: {} }).decision, "allow");
    });

    it("come on top of the files, whose faults stop every call", async () => {
      project.write({ ".assent/config.yaml": "deny: [drop]\napprove: [pay]" });
      const assent = await open();
      assent.removeApprovalRequirement("drop");
      assent.setApprover(() => false);
      assert.equal(await statusOf(toolOf(assent, { name: "drop" })({})), "denied");
      assert.equal(await statusOf(toolOf(assent)({})), "rejected");
      assert.deepEqual(assent.warnings, [".assent/config.yaml: allow pay counts once it is accepted."]);
      project.write({ ".assent/config.yaml": "denny: []" });
      await assert.rejects(toolOf(assent)({}), /config\.yaml, line 1/);
      await assert.rejects(open(), /config\.yaml, line 1/);
    });

    it("follow the last word on a tool's requirement, even for a call that waits", async () => {
      const assent = await open({ approve: ["pay"] });
      assent.addApprovalRequirement("pay", "critical");
      assent.setApprover(({ verdict }) => {
        assert.equal(verdict.risk, "critical");
        assent.removeApprovalRequirement("PAY");
        return new Promise(() => undefined);
      });
      assert.equal(await statusOf(toolOf(assent)({})), "ran");
    });
  });

  describe("a pause", () => {
    it("takes only its first answer", async () => {
      const step = await toolOf(await open()).start({});
      assert.ok(step.paused);
      assert.deepEqual(await Promise.all([step.resume(false), step.resume(true)].map(statusOf)), [
        "rejected",
        "rejected",
      ]);
      assert.deepEqual(ran, []);
    });

    it("does not come for an allowed call", async () =>
      assert.deepEqual(await toolOf(await open({ approve: ["pay"] })).start({}), { paused: false, result: 1 }));

    it("takes no answer after the timeout", async () => {
      const assent = await open({ approval: { timeout: 0.02 } });
      const step = await toolOf(assent).start({});
      assert.ok(step.paused);
      // Timers fire in the order of their times.
      await setTimeout(step.request.deadline!.at - Date.now() + 5);
      await assert.rejects(step.resume(true), /by the timeout/);
    });

    it("ends with its signal, or when the library is closed", async () => {
      const [assent, stop] = [await open(), new AbortController()];
      const [one, two] = [await toolOf(assent).start({}, stop), await toolOf(assent).start({})];
      assert.ok(one.paused && two.paused);
      stop.abort();
      await assert.rejects(one.resume(true), { name: "AbortError" });
      await assent.close();
      await assert.rejects(two.resume(true), /was closed/);
      await assert.rejects(toolOf(assent)({}), /was closed/);
      assert.deepEqual(ran, []);
    });
  });

  describe("an agent", () => {
    let model: ModelServer;
    let assent: Assent;
    before(async () => (model = await ModelServer.start()));
    after(() => model.close());
    beforeEach(async () => (assent = await open({ model: "openai-compatible/scripted", base_url: model.url })));
    const PAY = { tool: "pay", input: { euros: 5 } };
    const script = (...calls: (typeof PAY | ReturnType<typeof write>)[]) =>
      model.script(...calls.map((call) => ({ text: "First this.", calls: [call] })), { text: "Done." });

    it("asks its own approver, else the global one, else fails with what it needs", async () => {
      const agent = assent.agent({ tools: [toolOf(assent)] });
      const run = () => (script(PAY), agent.run("Pay."));
      const { status, needs } = await run();
      assert.deepEqual([status, needs], ["failed", ["pay"]]);
      assent.setApprover(() => true);
      agent.setApprover(() => ({ choice: "reject", feedback: "Too dear." }));
      await run();
      assert.match(model.toolResults[0]!, /Too dear/);
      assert.deepEqual(ran, []);
      agent.setApprover(undefined);
      assert.deepEqual([await run(), ran, model.toolResults], [{ status: "done", text: "Done." }, [PAY.input], ["1"]]);
      assert.equal(logged().length, 3);
    });

    it("pauses at each request, with the change, and writes only after the answer", async () => {
      script(write("lib/new.js", "new\n"), PAY);
      const first = await assent.agent({ tools: [toolOf(assent)] }).start("Work.");
      assert.ok(first.paused);
      assert.deepEqual([first.request.changes?.files[0]?.after, project.has("lib/new.js")], ["new\n", false]);
      const second = await first.resume(true);
      assert.ok(second.paused);
      assert.deepEqual([second.request.call.tool, project.read("lib/new.js")], ["pay", "new\n"]);
      assert.deepEqual(await second.resume(false), { paused: false, result: { status: "done", text: "Done." } });
    });

    it("judges a tool by its declared effects, and by a policy that comes during the run", async () => {
      const peek = toolOf(assent, { name: "peek", actsAs: () => ({ tool: "read_file", args: { path: "todo.txt" } }) });
      const asked: string[] = [];
      script({ ...PAY, tool: "peek" }, PAY, { ...PAY, tool: "peek" });
      assent.setApprover(({ call }) => {
        asked.push(call.tool);
        assent.addPolicy({ name: "P", required_tools: ["read_file"] });
        return false;
      });
      await assent.agent({ tools: [peek, toolOf(assent)] }).run("Work.");
      assert.deepEqual([asked, ran.length], [["pay", "peek"], 1]);
    });

    it("stops when the library is closed", async () => {
      script(PAY);
      const step = await assent.agent({ tools: [toolOf(assent)] }).start("Pay.");
      await assent.close();
      assert.ok(step.paused);
      assert.deepEqual(
        [await step.resume(true), ran],
        [{ paused: false, result: { status: "stopped", text: "" } }, []],
      );
    });

    it("sends a key to an address that the program names, and not to one left in a file", async () => {
      project.home.write({ ".assent/.env": "OLLAMA_API_KEY=dummy", ".assent/config.yaml": `base_url: ${model.url}` });
      script();
      const refused = await (await open({ model: "ollama/x" })).agent().run("Work.");
      assert.match(refused.error!, /OLLAMA_API_KEY is not sent/);
      await (await open({ model: "ollama/x", base_url: model.url })).agent().run("Work.");
      assert.deepEqual(
        model.requests.map(({ headers }) => headers.authorization),
        [`Bearer ${process.env.OLLAMA_API_KEY ?? "dummy"}`],
      );
    });

    it("takes no function that is not gated", () =>
      assert.throws(() => assent.agent({ tools: [(() => 1) as never] }), /only tools that/));
  });
});
