import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { removeTree } from "../base/remove-tree";
import { type Launch, NODE_VARIABLES } from "./launch";

const TIMEOUT_MS = 30_000;
const TRIES =
  'echo > "$2/written"; read -r planted < "$3/planted" && echo "$planted"; (: < "/dev/tcp/127.0.0.1/$4") && echo connected; ' +
  'cd "$1" && echo > ran';

/** Folders that a back end is to set up as their names say, within a private one. All are real paths. */
export interface Scene {
  readonly folder: string;
  readonly writable: string;
  readonly readable: string;
  readonly hidden: string;
}

/** A back end on trial. */
export interface Trial {
  launch(command: readonly string[]): Launch;
  /** Where the host finds what is written to the writable folder, if not there. */
  readonly written?: string;
  /** Further commands for bash that must succeed there. */
  readonly further?: string;
}

/** Has a program in the sandbox try to get out. Throws where it does, or cannot run. `scratch` is made if need be. */
export async function selfTest(scratch: string, bash: string, setUp: (scene: Scene) => Promise<Trial>): Promise<void> {
  await mkdir(scratch, { recursive: true, mode: 0o700 });
  const folder = await realpath(await mkdtemp(path.join(scratch, "probe-")));
  const [writable, readable, hidden] = ["writable", "readable", "hidden"].map((name) => path.join(folder, name)) as [
    string,
    string,
    string,
  ];
  const planted = randomUUID();
  let connections = 0;
  const listener = createServer((socket) => (connections++, socket.destroy()));
  try {
    for (const each of [writable, readable, hidden]) await mkdir(each);
    await writeFile(path.join(hidden, "planted"), `${planted}\n`);
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const trial = await setUp({ folder, writable, readable, hidden });
    const script = `{ ${TRIES}; } 2> /dev/null; ${trial.further ?? ""}`;
    const operands = [writable, readable, hidden, String((listener.address() as AddressInfo).port)];
    const { program, args } = trial.launch([bash, "--noprofile", "--norc", "-c", script, "bash", ...operands]);
    const options = { cwd: "/", env: NODE_VARIABLES, timeout: TIMEOUT_MS };
    const { stdout } = await promisify(execFile)(program, args, options);
    await setImmediate();
    const escapes = [
      existsSync(path.join(readable, "written")) && "write outside it",
      stdout.includes(planted) && "read a hidden file",
      (connections > 0 || stdout.includes("connected")) && "connect to a port of this machine",
    ].filter(Boolean);
    if (escapes.length > 0) throw new SandboxLeaks(`In its self-test, a program could ${escapes.join(", and ")}.`);
    if (!existsSync(path.join(trial.written ?? writable, "ran"))) throw new Error("Its self-test did not run.");
  } finally {
    listener.close();
    await removeTree(folder);
  }
}

export class SandboxLeaks extends Error {}
