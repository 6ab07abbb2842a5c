import { execFileSync } from "node:child_process";
import { existsSync, renameSync } from "node:fs";
import os from "node:os";
import path from "node:path";

const VERSIONS = { ollama: "0.24.0", "llama.cpp": "9222" };
const MODEL_FILES = ["config", "tokenizer", "tokenizer_config", "special_tokens_map"].map((name) => `${name}.json`);

export const cached = (...parts: string[]) => path.join(os.homedir(), ".cache", "assent", "models", ...parts);

export const programOf = (name: keyof typeof VERSIONS) =>
  cached(`${name}-${VERSIONS[name]}`, "bin", name === "ollama" ? name : "llama-server");

/** The servers' CPU builds from conda-forge, and a model's weights from Hugging Face. */
export function installModels(model: string): void {
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { stdio: "inherit" });
  for (const name of ["ollama", "llama.cpp"] as const) {
    const [prefix, build] = [path.resolve(programOf(name), "../.."), `${name}=${VERSIONS[name]}=cpu*`];
    if (!existsSync(programOf(name)))
      run("micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", build);
  }
  for (const file of [...MODEL_FILES, "model.safetensors"]) {
    const [url, target] = [`https://huggingface.co/HuggingFaceTB/${model}/resolve/main/${file}`, cached(model, file)];
    if (existsSync(target)) continue;
    console.log(`Downloading ${url}`);
    run("curl", "-fsSL", "--create-dirs", "-o", `${target}.part`, url);
    renameSync(`${target}.part`, target);
  }
}
