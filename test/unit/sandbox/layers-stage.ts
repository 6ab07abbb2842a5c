import { execFileSync, spawnSync } from "node:child_process";
import { lstatSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Workspace } from "../../../src/workspace/workspace";
import { utf8Documents } from "../../../src/workspace/documents";
import { overlayArguments } from "../../../src/sandbox/bubblewrap/commands";
import {
  Layers,
  type LayersOptions,
  type SandboxChanges,
  type CaptureOptions,
} from "../../../src/workspace/overlay/layers";
import type { Overlay } from "../../../src/sandbox/spec";
import { Folder } from "../../support/folder";

const BASE = realpathSync(mkdtempSync(path.join(tmpdir(), "assent-layers-")));
process.once("exit", () => spawnSync("sh", ["-c", 'chmod -R u+rwX "$0"; rm -rf "$0"', BASE]));

function shell(cwd: string, script: string) {
  return execFileSync("sh", ["-c", `umask 022; ${script}`], { cwd, encoding: "utf8", stdio: "pipe" });
}

/** Runs a script over a command's overlays, in the first of them. */
export function runIn(overlays: readonly Overlay[], script: string) {
  const mounts = overlays.flatMap(overlayArguments);
  const words = ["--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", ...mounts, "--chdir", overlays[0]!.root];
  return execFileSync("bwrap", [...words, "sh", "-c", `umask 022; ${script}`], { encoding: "utf8", stdio: "pipe" });
}

function overlaysWork() {
  try {
    const [root, upper, work] = ["root", "upper", "work"].map((name) => new Folder(path.join(BASE, name)).root);
    return runIn([{ root: root!, layers: [], upper: upper!, work: work! }], "echo yes") === "yes\n";
  } catch {
    return false;
  }
}

export const describeWithOverlays = overlaysWork() ? describe : describe.skip;

/** Content, modes, links and empty folders. */
export function fullTreeOf(root: string, folder = ""): Record<string, string> {
  const tree: Record<string, string> = {};
  for (const name of readdirSync(path.join(root, folder)).filter((entry) => entry !== ".git")) {
    const [relative, file] = [path.join(folder, name), path.join(root, folder, name)];
    const stats = lstatSync(file);
    const held = stats.isFile() ? readFileSync(file, "latin1") : stats.isSymbolicLink() ? readlinkSync(file) : "";
    tree[relative] = `${stats.mode.toString(8)} ${held}`;
    if (stats.isDirectory()) Object.assign(tree, fullTreeOf(root, relative));
  }
  return tree;
}

/** A workspace that `setup` fills, beside a folder named outside. */
export function workspace(setup = "", options: Partial<LayersOptions> = {}) {
  const base = mkdtempSync(path.join(BASE, "w"));
  const [project, outside] = [new Folder(path.join(base, "work")), new Folder(path.join(base, "outside"))];
  const { root } = project;
  const { documents = utf8Documents } = options;
  const scratch = path.join(base, "scratch");
  const layers = new Layers({ roots: [root], folder: scratch, documents, ...options });
  const real = new Workspace({ folder: path.join(base, "store"), run: "run", roots: [root], home: base, documents });
  const { journal } = real;
  const direct = (script: string) => shell(root, script);
  direct(setup);

  function review<Result extends SandboxChanges>(result: Result, isHidden: CaptureOptions["isHidden"] = () => false) {
    const { changes } = result.proposal;
    const files = Object.fromEntries(changes.files.map((file) => [path.relative(root, file.path), file]));
    const approve = async (edits: Record<string, string | null> = {}) => {
      const byPath = Object.entries(edits).map(([name, text]) => [project.path(name), text] as const);
      const results = await real.apply(result.proposal, { edits: new Map(byPath), isHidden, beforeWriting() {} });
      return [...results.values()][0]!;
    };
    return { ...result, changes, files, names: Object.keys(files), approve };
  }
  async function keepOutput(edits?: Record<string, null>) {
    const kept = review(await layers.keepOutput("keep"));
    await kept.approve(edits);
    await kept.end(true);
  }
  /** `command` is a script, or runs one in the overlays. */
  async function contain(
    command: string | ((overlays: readonly Overlay[]) => unknown),
    { existed = () => false, ...options }: Partial<CaptureOptions & { existed: (file: string) => boolean }> = {},
  ) {
    const capturing = { call: "1", withOutput: false, isHidden: () => false, ...options };
    const result = await layers.capture(capturing, async (overlays) => {
      if (typeof command === "string") return { existed, printed: runIn(overlays, command) };
      await command(overlays);
      return { existed, printed: "" };
    });
    return { ...review(result, options.isHidden), output: result.held.map((top) => path.relative(root, top)) };
  }
  /** Contains it, and keeps the output. */
  async function build(script: string) {
    const result = await contain(script);
    await result.end(true);
    return result;
  }
  const tree = () => fullTreeOf(root);
  return { project, outside, scratch, layers, journal, direct, review, keepOutput, contain, build, tree };
}
