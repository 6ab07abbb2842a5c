import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { resolveCliPathFromVSCodeExecutablePath } from "@vscode/test-electron";
import type { EditorProgram } from "./locate";
import type { Profile } from "./profile";

export interface CodeServer {
  /** Such as 127.0.0.1:8080. */
  readonly address: string;
  readonly ended: Promise<unknown>;
  stop(): Promise<void>;
}

export async function installPackage(program: EditorProgram, profile: Profile, vsix: string): Promise<void> {
  const words =
    program.kind === "desktop"
      ? [resolveCliPathFromVSCodeExecutablePath(program.executable)]
      : [program.executable, ...program.args];
  // On Windows the command line is a .cmd file, which only a shell can start.
  const shell = process.platform === "win32";
  const [file = "", ...args] = [...words, ...profile.args, "--install-extension", vsix].map((word) =>
    shell ? `"${word}"` : word,
  );
  await promisify(execFile)(file, args, { env: profile.env, shell });
}

/** Serves the editor on a free loopback port, behind the profile's PASSWORD variable unless `args` say otherwise. */
export async function startCodeServer(
  program: Extract<EditorProgram, { kind: "code-server" }>,
  profile: Profile,
  args: readonly string[],
): Promise<CodeServer> {
  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const server = spawn(
    program.executable,
    [...program.args, ...profile.args, "--bind-addr", "127.0.0.1:0", ...quiet, ...args],
    { env: profile.env, detached: true, stdio: ["ignore", "pipe", "pipe"] },
  );
  const kill = (): void => {
    try {
      // The whole group, as extension hosts outlive their server.
      if (server.pid) process.kill(-server.pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  };
  process.prependOnceListener("exit", kill);
  const ended = once(server, "exit");
  let errors = "";
  server.stderr.on("data", (chunk: Buffer) => (errors = (errors + chunk.toString()).slice(-4000)));
  const address = await new Promise<string>((resolve, reject) => {
    createInterface(server.stdout).on("line", (line) => {
      const found = /listening on http:\/\/([\d.:]+)/.exec(line)?.[1];
      if (found) resolve(found);
    });
    ended.then(() => reject(new Error(`code-server did not start.\n${errors}`)), reject);
  });
  return {
    address,
    ended,
    async stop() {
      process.off("exit", kill);
      kill();
      await ended;
    },
  };
}
