import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, readFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { Ollama } from "ollama";
import { scratchFolder } from "../../scripts/project";
import { eventually } from "../support/eventually";
import { Folder } from "../support/folder";
import { cached, programOf } from "./installed";

const MODEL = process.env.ASSENT_TEST_MODEL ?? assert.fail("Use `npm run test:models`.");
/** The most that SmolLM2 takes. */
export const CONTEXT_TOKENS = 8192;

// The tests have a network of their own, so these ports are free.
const [OLLAMA, LLAMA_CPP] = ["http://127.0.0.1:21434", "http://127.0.0.1:21435"];
const START_MS = 600_000;
/** A small model may never stop. */
const MAX_REPLY_TOKENS = 200;
/** Threads that must wait for a busy core slow the others down many times. */
const THREADS = Math.max(1, Math.floor(os.availableParallelism() - os.loadavg()[0]!));

const home = new Folder(scratchFolder());
const env = { HOME: home.root, OLLAMA_HOST: OLLAMA, OLLAMA_MODELS: cached("ollama-models"), OLLAMA_NO_CLOUD: "1" };
export const ollama = new Ollama({ host: OLLAMA });

export interface RealServer {
  /** For `assent.model` and `assent.baseUrl`. */
  readonly model: string;
  readonly url: string;
  readonly stop: () => Promise<unknown>;
}

async function serve(program: string, args: string[], readyAt: string): Promise<RealServer["stop"]> {
  const logFile = cached(`${path.basename(program)}.log`);
  const log = openSync(logFile, "w");
  const server = spawn(program, args, { env, stdio: ["ignore", log, log] });
  const ended = once(server, "exit");
  process.once("exit", () => server.kill());
  const ready = eventually(async () => assert.ok((await fetch(readyAt)).ok), START_MS);
  await Promise.race([ready, ended.then(() => assert.fail(`${program} ended. See ${logFile}.`))]);
  return () => (server.kill(), ended);
}

/** SmolLM2's own chat template has no tools, so both servers get one in the format of its model card. */
export async function startOllama(): Promise<RealServer> {
  const stop = await serve(programOf("ollama"), ["serve"], OLLAMA);
  const weights = `${MODEL}-weights`;
  if (!(await ollama.show({ model: weights }).catch(() => undefined))) {
    home.write({ Modelfile: `FROM ${cached(MODEL)}\n` });
    const args = ["create", weights, "--quantize", "q8_0", "-f", home.path("Modelfile")];
    await promisify(execFile)(programOf("ollama"), args, { env, maxBuffer: Infinity });
  }
  await ollama.create({
    model: MODEL,
    from: weights,
    template: readFileSync(path.join(__dirname, "smollm2.gotmpl"), "utf8"),
    parameters: { stop: ["<|im_end|>"], temperature: 0, num_predict: MAX_REPLY_TOKENS, num_thread: THREADS },
  });
  return { model: `ollama/${MODEL}`, url: `${OLLAMA}/v1`, stop };
}

/** It serves the GGUF file that Ollama made of the weights. */
export async function startLlamaCpp(): Promise<RealServer> {
  const importer = await startOllama();
  const file = /^FROM (.+)/m.exec((await ollama.show({ model: MODEL })).modelfile)![1]!;
  await importer.stop();
  const args = [
    ...["--model", file, "--host", "127.0.0.1", "--port", new URL(LLAMA_CPP).port, "--threads", `${THREADS}`],
    ...["--jinja", "--chat-template-file", path.join(__dirname, "smollm2.jinja"), "--parallel", "1"],
    ...["--ctx-size", `${CONTEXT_TOKENS}`, "--temp", "0", "--n-predict", `${MAX_REPLY_TOKENS}`],
  ];
  const stop = await serve(programOf("llama.cpp"), args, `${LLAMA_CPP}/health`);
  return { model: `openai-compatible/${MODEL}`, url: `${LLAMA_CPP}/v1`, stop };
}
