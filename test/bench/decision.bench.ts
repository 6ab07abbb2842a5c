import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { ROOT, scratchFolder } from "../../scripts/project";
import { ONLY_LOOPBACK } from "../peers/installed";
import { stagedBuild } from "../support/builds";
import type { Figure, Measurement } from "./measurement";
import { peerPackage } from "./peer-package";

export const measure: Measurement = async () => {
  const engines = [await stagedBuild(), peerPackage("@google/gemini-cli-core", "0.61.0")];
  const script = [process.execPath, "--require", "tsx", path.join(__dirname, "decision.offline.ts")];
  const entries = engines.map((folder) => path.join(folder, "dist/index.js"));
  const options = { cwd: ROOT, env: { PATH: process.env.PATH, HOME: scratchFolder() } };
  const { stdout } = await promisify(execFile)("bwrap", [...ONLY_LOOPBACK, ...script, ...entries], options);
  return JSON.parse(stdout) as Figure[];
};
