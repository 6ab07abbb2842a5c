import assert from "node:assert/strict";
import * as vscode from "vscode";
import type { Assent, AssentApi, AssentOptions } from "../../src/index";
import { write } from "../support/calls";
import { eventually } from "../support/eventually";
import { EDITOR_EXAMPLE, examples } from "../unit/library/examples";
import { assent, configure, execute, project, proposalTab, useAgent } from "./assent";

/** Repeats an answer in the editor until the call is over, as its request comes a moment after it starts. */
async function answered<T>(command: string, call: Promise<T>): Promise<T> {
  let isOver = false;
  void call.catch(() => undefined).then(() => (isOver = true));
  await eventually(async () => {
    if (!isOver) await execute(command);
    assert.ok(isOver, "The call still waits.");
  });
  return call;
}

describe("the library, from another extension", () => {
  const agent = useAgent();
  let api: AssentApi;
  const opened: Assent[] = [];
  const open = async (options?: AssentOptions) => (opened.push(await api.createAssent(options)), opened.at(-1)!);
  const deployOf = (library: Assent, more = {}) => library.tool({ name: "deploy", run: () => "ran", ...more });

  before(async () => (api = (await assent()).exports as AssentApi));
  afterEach(async () => {
    for (const library of opened.splice(0)) await library.close();
    await configure({ ask: undefined, deny: undefined, policies: undefined });
  });

  it("runs the documented example, which the editor's prompt approves", async () => {
    const code = examples(process.env.ASSENT_TEST_ROOT!).get(EDITOR_EXAMPLE);
    const run = new Function("vscode", "same", `return (async () => { ${code} })()`);
    const results: unknown[][] = [];
    await answered(
      "assent.approveOnce",
      run(vscode, (...pair: unknown[]) => results.push(pair)),
    );
    assert.deepEqual(results, [["Deployed", "Deployed"]]);
  });

  it("has the checker", () => {
    const checker = api.createChecker({ roots: [project().root] });
    assert.equal(checker.check({ tool: "execute_command", args: { command: "npm test" } }).decision, "ask");
  });

  it("refuses whatever would loosen the user's configuration", async () => {
    const LOOSENING: AssentOptions[] = [
      { allow: ["bash"] },
      { approve: ["deploy"] },
      { mode: "accept_edits" },
      { approval: false },
      { approval: { enabled: false } },
      { approval: { approve_level: "high" } },
      { approval: { approve_all_tools: false } },
      { risk: { execute_command: "low" } },
      { policies: [{ name: "P", required_tools: ["*"], auto_approve_after: 1 }] },
      { base_url: "http://localhost:1" },
      { roots: [project().path("..")] },
      { configFile: project().path("other.yaml") },
    ];
    for (const options of LOOSENING) await assert.rejects(open(options), /can only add restrictions/);
    const library = await open();
    assert.throws(() => library.removeApprovalRequirement("deploy"), /can only add restrictions/);
    assert.throws(() => library.agent({ model: "openai/other" }), /can only add restrictions/);
  });

  it("follows the user's rules and mode as they change, and adds its own restrictions", async () => {
    const library = await open({ deny: ["drop"] });
    library.setApprover(() => true);
    const deploy = deployOf(library);
    assert.equal(await deploy({}), "ran");
    await assert.rejects(deployOf(library, { name: "drop" })({}), { status: "denied" });
    // From Default, by way of Accept Edits, to Plan; and back.
    await execute("assent.cycleMode");
    await execute("assent.cycleMode");
    await assert.rejects(deploy({}), /plan mode only reads/).finally(() => execute("assent.cycleMode"));
    await configure({ deny: ["deploy"] });
    await assert.rejects(deploy({}), /deny rule deploy in user settings/);
  });

  it("shows the user a countdown of their own policy, while the extension holds the request", async () => {
    await configure({ policies: [{ name: "Soon", required_tools: ["deploy"], auto_approve_after: 600 }] });
    const library = await open();
    library.setApprover(() => new Promise(() => undefined));
    await assert.rejects(answered("assent.reject", deployOf(library)({})), { status: "rejected" });
  });

  it("passes its approval on to the user for an ask rule, a declared effect or a built-in tool", async () => {
    const library = await open();
    library.setApprover(() => ({ choice: "always" }));
    assert.equal(await deployOf(library)({}), "ran");
    assert.ok(!project().has(".vscode/settings.json"));
    const saving = deployOf(library, { actsAs: () => ({ tool: "write_file", args: { path: "made.txt" } }) });
    await assert.rejects(answered("assent.reject", saving({})), { status: "rejected" });
    await configure({ ask: ["deploy"] });
    await assert.rejects(answered("assent.reject", deployOf(library)({})), { status: "rejected" });

    agent.model.script({ calls: [write("guest.txt", "new\n")] }, { text: "Done." });
    const running = library.agent().run("Write.");
    await proposalTab("guest.txt");
    assert.ok(!project().has("guest.txt"));
    await execute("assent.approveOnce");
    assert.deepEqual([await running, project().read("guest.txt")], [{ status: "done", text: "Done." }, "new\n"]);
  });
});
