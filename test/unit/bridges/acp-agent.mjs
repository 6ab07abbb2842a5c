// A small agent. Its folder holds script.json, with a list of steps for each prompt, and gets heard.jsonl.
// In a sandbox, it posts those lines to its "model service" at SCRIPTED_BASE_URL.
import { spawn, spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { Readable, Writable } from "node:stream";
import { setInterval } from "node:timers";
import * as acp from "@agentclientprotocol/sdk";

const folder = process.env.SCRIPTED;
const script = () => JSON.parse(readFileSync(`${folder}/script.json`, "utf8"));
const service = process.env.SCRIPTED_BASE_URL;
function hear(kind, value) {
  const input = `${JSON.stringify([kind, value ?? null])}\n`;
  if (!service) appendFileSync(`${folder}/heard.jsonl`, input);
  else if (spawnSync("curl", ["-sf", "--data-binary", "@-", service], { input }).status !== 0)
    throw new Error("The model is out of reach.");
}
const { modes = ["yolo", "default", "plan"], loads = false, signedOut = false, asOption = false } = script();
const sessionId = "s1";
const OPTIONS = ["allow_always", "allow_once", "reject_always", "reject_once"];
const select = { id: "m", name: "Mode", category: "mode", type: "select", currentValue: modes[0] };
const configOptions = [{ ...select, options: modes.map((value) => ({ value, name: value })) }];
const state = asOption
  ? { configOptions }
  : { modes: { currentModeId: modes[0], availableModes: modes.map((id) => ({ id, name: id })) } };
const waiters = {};
const next = (event) => new Promise((resolve) => (waiters[event] = resolve));
let calls = 0;

async function play(client, step) {
  const update = (update) => client.notify("session/update", { sessionId, update });
  const request = (method, params) => client.request(method, { sessionId, ...params });
  const tried = (work) => work.catch(({ message }) => `error: ${message}`);
  if (step.say) await update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: step.say } });
  if (step.update) await update(step.update);
  if (step.slip)
    await Promise.all([next("mode"), update({ sessionUpdate: "current_mode_update", currentModeId: step.slip })]);
  if (step.ask) {
    const toolCallId = `call ${++calls}`;
    await update({ sessionUpdate: "tool_call", toolCallId, title: "A call", status: "pending", ...step.ask });
    const options = (step.options ?? OPTIONS).map((kind) => ({ kind, optionId: kind, name: kind }));
    const { outcome } = await request("session/request_permission", { toolCall: { toolCallId }, options });
    hear("answer", outcome.optionId ?? outcome.outcome);
    const isAllowed = outcome.optionId?.startsWith("allow");
    for (const inner of isAllowed ? (step.then ?? []) : []) await play(client, inner);
    await update({ sessionUpdate: "tool_call_update", toolCallId, status: isAllowed ? "completed" : "failed" });
  }
  if (step.read) hear("read", await tried(request("fs/read_text_file", step.read).then(({ content }) => content)));
  if (step.write) hear("wrote", await tried(request("fs/write_text_file", step.write).then(() => "ok")));
  if (step.writeItself) writeFileSync(...step.writeItself);
  if (step.runItself) {
    const { stdout, stderr } = spawnSync("sh", ["-c", step.runItself], { encoding: "utf8" });
    hear("printed", stdout + stderr);
  }
  if (step.run) {
    const running = request("terminal/create", step.run).then(async (terminal) => {
      if (step.kill) await request("terminal/kill", terminal);
      await request("terminal/wait_for_exit", terminal);
      const output = await request("terminal/output", terminal);
      await request("terminal/release", terminal);
      return output;
    });
    hear("ran", await tried(running));
  }
  if (step.variables)
    hear(
      "variables",
      step.variables.filter((name) => name in process.env),
    );
  if (step.spawn) hear("pids", [process.pid, spawn("sleep", ["600"]).pid]);
  if (step.print) process.stdout.write(step.print);
  if (step.crash) process.stderr.write(step.crash, () => process.exit(7));
  if (step.crash || step.hang) await new Promise(() => setInterval(() => {}, 1000));
}

acp
  .agent({ name: "scripted" })
  .onRequest("initialize", () => ({ protocolVersion: 1, agentCapabilities: { loadSession: loads } }))
  .onRequest("session/new", ({ params }) => {
    if (signedOut) throw acp.RequestError.authRequired();
    hear("session", "new");
    hear("folder", params.cwd);
    return { sessionId, ...state };
  })
  .onRequest("session/load", async ({ params, client }) => {
    hear("session", `load ${params.sessionId}`);
    await play(client, { say: "Replayed." });
    return state;
  })
  .onRequest("session/set_mode", ({ params }) => (hear("mode", params.modeId), waiters.mode?.(), {}))
  .onRequest("session/set_config_option", ({ params }) => (hear("mode", params.value), { configOptions }))
  .onNotification("session/cancel", () => hear("cancel"))
  .onRequest("session/prompt", async ({ params, client }) => {
    const { text } = params.prompt[0];
    hear("prompt", text);
    for (const step of script().prompts[text.split("\n")[0]] ?? []) await play(client, step);
    return { stopReason: "end_turn", usage: { inputTokens: 120, outputTokens: 30, totalTokens: 150 } };
  })
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
