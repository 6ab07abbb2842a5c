import assert from "node:assert/strict";
import { useRuns } from "./acp-runs";
import { callsIn, diff } from "./acp-scripted";

const KEY = "q7Zp2Lx9Vb4Nc8Rt5Yw1Hk3M";

describe("secrets and an ACP agent", () => {
  const runs = useRuns();
  const at = (file: string) => runs.project.path(file);
  beforeEach(() => runs.project.write({ ".env": `API_KEY=${KEY}\n`, "a.txt": `key ${KEY}\n` }));

  it("are masked in our files and terminals and in the saved run, but for an approved read", async () => {
    const content = [{ type: "content", content: { type: "text", text: KEY } }];
    const { agent, conversation } = await runs.run([
      { read: { path: at("a.txt") } },
      { run: { command: "cat a.txt" } },
      { update: { sessionUpdate: "tool_call", toolCallId: "own", title: "Own", status: "completed", content } },
      { read: { path: at(".env") } },
    ]);
    const [masked, approved] = agent.heard("read");
    assert.match(masked, /^key \[secret:\w+\]\n$/);
    assert.deepEqual([agent.heard("ran")[0].output, approved], [masked, `API_KEY=${KEY}\n`]);
    assert.ok(!JSON.stringify(callsIn(conversation.rows)).includes(KEY));
  });

  it("keep their values where we write for it, and it may not write a mask itself", async () => {
    const { agent, conversation } = await runs.run([{ read: { path: at("a.txt") } }]);
    const [text] = agent.heard("read");
    agent.script({
      "More.": [{ write: { path: at("a.txt"), content: `new ${text}` } }, { ask: diff(at("b.txt"), null, text) }],
    });
    await conversation.send({ text: "More." });
    assert.deepEqual([runs.project.read("a.txt"), agent.heard("answer")], [`new key ${KEY}\n`, ["reject_once"]]);
  });
});
