import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import { listen } from "../network/servers";
import { eventually } from "../../support/eventually";
import { assertEnded, SLEEPER } from "./processes";
import { toolbox } from "./toolbox";

describe("execute_code", () => {
  const js = (code: string, timeout?: number) => ({ language: "javascript", code, timeout });

  it("runs either language in the workspace, and asks each time with no Approve always", async () => {
    const { done, asked } = toolbox();
    const read = `import fs from "node:fs"; console.log(await fs.promises.readFile("README.md", "utf8"))`;
    assert.equal(await done("execute_code", js(read)), "hello\n[Exit code 0]");
    assert.equal(await done("execute_code", js(`require("os"); process.exit(4)`)), "[No output.]\n[Exit code 4]");
    const python = { language: "python", code: `print("é $HOME '\\"")` };
    assert.equal(await done("execute_code", python), `é $HOME '"\n[Exit code 0]`);
    const verdicts = asked.map(({ verdict }) => [verdict.risk, verdict.always]);
    assert.deepEqual(verdicts, Array(3).fill(["critical", []]));
  });

  it("gives no model key, and takes no interpreter from a relative folder", async () => {
    const box = toolbox({ node: "#!/bin/sh\necho planted\n" });
    chmodSync(box.project.path("node"), 0o755);
    const inherited = process.env;
    process.env = { ...inherited, PATH: `.:${inherited.PATH}`, OPENAI_API_KEY: "dummy" };
    try {
      assert.match(await box.done("execute_code", js("console.log(process.env.OPENAI_API_KEY)")), /^undefined\n/);
    } finally {
      process.env = inherited;
    }
  });

  it("ends what the code started when time is up", async () => {
    const code = `console.log("pid", require("child_process").spawn("sleep", ["30"]).pid)`;
    await assertEnded(await toolbox().failed("execute_code", js(code, 2)), 1);
  });
});

describe("background jobs", () => {
  let lifetime: AbortController;
  afterEach(() => lifetime.abort());
  const open = () => {
    const box = toolbox();
    lifetime = box.stop;
    return box;
  };
  const start = async (box: ReturnType<typeof open>, command: string) => {
    const text = await box.done("execute_command", { command, background: true });
    return { text, id: /job-\w+/.exec(text)![0] };
  };

  it("gives first output, then only what is new, without asking again", async () => {
    const box = open();
    const { text, id } = await start(box, "echo one; until [ -e go ]; do sleep 0.05; done; echo two; exit 2");
    assert.equal(text, `one\n[${id} is running.]`);
    box.project.write({ go: "" });
    let later = "";
    await eventually(async () => assert.match((later += await box.done("command_output", { id })), /exit code 2/));
    assert.deepEqual(later.match(/one|two/g), ["two"]);
    assert.ok(box.asked.every(({ call }) => call.tool !== "command_output"));
    assert.equal(box.live.join(""), "one\n");
  });

  it("kills its own job's tree, and no job of another conversation", async () => {
    const box = open();
    const { text, id } = await start(box, `${SLEEPER} & ${SLEEPER}`);
    const other = toolbox();
    assert.match(await other.failed("kill_process", { id }), /no such job/);
    assert.match(await box.done("kill_process", { id }), /was killed/);
    assert.ok(box.asked.every(({ call }) => call.tool !== "kill_process"));
    await assertEnded(text, 2);
  });

  it("waits for a line, a port or the end, and says when that did not come", async () => {
    const [box, spare] = [open(), createServer()];
    const port = await listen(spare);
    spare.close();
    const step = (name: string) => `until [ -e ${name} ]; do sleep 0.05; done`;
    const serve = `node -e 'net.createServer(() => console.log("met")).listen(${port}, "127.0.0.1")'`;
    const { id } = await start(box, `${step("a")}; echo ready; ${step("b")}; ${serve} & ${step("c")}; exit 3`);
    const after = (file: string, args: object) => {
      setTimeout(() => box.project.write({ [file]: "" }), 300);
      return box.done("command_output", { id, ...args });
    };
    assert.match(await box.done("command_output", { id, for_port: port, wait: 0.2 }), /0.2 seconds ran out/);
    assert.match(await after("a", { for_text: "ready" }), /^ready\n.*is running\.\]$/);
    assert.match(await after("b", { for_port: port }), /is running\.\]$/);
    assert.match(await after("c", { wait: 60 }), /exit code 3/);
  });

  it("caps their number, and ends all with the conversation", async () => {
    const box = open();
    const jobs = await Promise.all(Array.from({ length: 8 }, () => start(box, SLEEPER)));
    assert.match(await box.failed("execute_command", { command: "true", background: true }), /8 jobs are running/);
    lifetime.abort();
    await assertEnded(jobs.map(({ text }) => text).join(), 8);
  });
});
