import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import type * as acp from "@agentclientprotocol/sdk";
import { exists, textOf } from "../../workspace/snapshot";
import type { Permit } from "../../gate/action";
import { failure, type Outcome, type ToolResult } from "../../gate/outcome";
import { reportOf } from "../../present/outcome";
import { useTools } from "../../tools/use-tools";
import { subjectOf } from "../../gate/tool-display";
import type { ToolCall } from "../../policy/effects";
import { writeFile } from "../../tools/change-files";
import { checkNoNotebook, Permissions } from "./permissions";
import { inWorkspace } from "./reduce";
import { commandLine, Terminal } from "./terminals";
import { UNFINISHED } from "./turn-log";
import type { Turn } from "./turn";

/** What an agent may ask of Assent. Each request passes the gate, unless it carries out what was just permitted. */
export class Services {
  private readonly permissions: Permissions;
  private readonly terminals = new Map<string, Terminal>();
  private readonly pending = new Set<Promise<unknown>>();

  constructor(private readonly turn: Turn) {
    this.permissions = new Permissions(turn);
  }

  /** Whether the agent has a reason to be silent. */
  get isBusy(): boolean {
    return this.pending.size > 0 || this.turn.log.open.some(({ shown }) => shown);
  }

  permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    return new Promise((resolve) => {
      this.during(this.permissions.decide(request, resolve)).catch((error: Error) => {
        this.turn.fail(failure(error.message));
        resolve({ outcome: "cancelled" });
      });
    });
  }

  async read({ path: given, line, limit }: acp.ReadTextFileRequest): Promise<string> {
    const { environment, gate, files } = this.turn;
    const [path, { disk }] = [inWorkspace(given, files), files];
    const call = { tool: "read_file", args: { path } };
    // What it may read in the sandbox says nothing of a file that only the host has.
    const isBeyond = disk?.isReal(disk.realPath(environment.workspace.locate(path), "target"));
    const covering = isBeyond ? undefined : [...this.permissions.approvals].find((each) => each.coversRead(path));
    let passed = covering?.permit.verdict;
    const note = ({ verdict }: Permit): Promise<string> => ((passed = verdict), Promise.resolve(""));
    if (!passed)
      await this.gated(call, (id) => gate.passAsOne(id, [call], () => ({ apply: note })), gate.mayRead(path));
    const file = await environment.workspace.read(path, passed?.effects);
    if (!exists(file) && this.turn.profile.readsMissingAsEmpty) return "";
    if (!exists(file)) throw Object.assign(new Error(`${path} does not exist.`), { code: "ENOENT" });
    const first = Math.max((line ?? 1) - 1, 0);
    return gate.secrets
      .mask(textOf(file), passed)
      .split(/(?<=\n)/)
      .slice(first, first + (limit ?? Infinity))
      .join("");
  }

  async write({ path: given, content }: acp.WriteTextFileRequest): Promise<void> {
    const { environment, gate, profile, files } = this.turn;
    const path = inWorkspace(given, files);
    if (profile.writes === "echoed") return;
    checkNoNotebook(path);
    for (const approval of this.permissions.approvals) {
      const approved = approval.takeWrite(path, content, (text) => gate.secrets.mask(text));
      if (!approved) continue;
      const { edits, useEdits } = approval.permit;
      await environment.workspace.apply(approved.stage, { edits, isHidden: () => true, beforeWriting() {} });
      return useEdits();
    }
    const [tool, input] = [writeFile(environment), { path, content }] as const;
    await this.gated({ tool: tool.name, args: input }, async (id) => (await useTools(gate, [{ id, tool, input }]))[0]!);
  }

  /** Gives the terminal's id once the command has started. */
  run(request: acp.CreateTerminalRequest): Promise<string> {
    const { environment, gate, files } = this.turn;
    const [command, folder] = [
      commandLine(request),
      environment.workspace.locate(inWorkspace(request.cwd ?? ".", files)),
    ];
    return new Promise((resolve, reject) => {
      const start = async (permit: Permit): Promise<ToolResult> => {
        const terminal = new Terminal(permit.verdict.inCopy ?? command, folder, request.outputByteLimit, permit);
        this.terminals.set(terminal.id, terminal);
        resolve(terminal.id);
        const { exitCode, signal: killedBy } = await terminal.exited;
        const text = (await this.outputOf(terminal)).output.slice(-30_000).trimEnd();
        return { content: [{ type: "output", text, ending: { kind: "exited", code: exitCode ?? String(killedBy) } }] };
      };
      const call = { tool: "execute_command", args: { command, cwd: folder } };
      const covering = [...this.permissions.approvals].find((approval) =>
        approval.takeCommand(spellings(request), folder),
      );
      const pass = (id: string): Promise<Outcome> =>
        gate.passAsOne(id, [call], () => ({ apply: start, isCommand: files.disk !== undefined }));
      // In a draft, what it asked about was decided as a command that cannot leave the sandbox.
      const inside = (permit: Permit): Permit => ({
        ...permit,
        place: permit.place && { ...permit.place, isInside: true },
      });
      (covering ? this.during(start(inside(covering.permit))) : this.gated(call, pass)).catch(reject);
    });
  }

  output(request: { terminalId: string }): Promise<acp.TerminalOutputResponse> {
    return this.outputOf(this.terminal(request));
  }

  terminal({ terminalId }: { terminalId: string }): Terminal {
    const terminal = this.terminals.get(terminalId);
    if (!terminal) throw new Error("There is no such terminal.");
    return terminal;
  }

  async release(request: { terminalId: string }): Promise<void> {
    const terminal = this.terminal(request);
    this.terminals.delete(terminal.id);
    await terminal.kill();
  }

  /** Call this once the turn's signal has aborted. It leaves no call without an outcome. */
  async settle(): Promise<void> {
    const { log } = this.turn;
    // A request that has just arrived is tracked by then.
    await setImmediate();
    for (const call of log.open) log.end(call, UNFINISHED);
    await Promise.allSettled(this.pending);
  }

  private async outputOf(terminal: Terminal): Promise<acp.TerminalOutputResponse> {
    const { secrets } = this.turn.gate;
    const { output, verdict } = terminal;
    await secrets.learn(verdict, true);
    return { ...output, output: secrets.mask(output.output, verdict) };
  }

  /** Throws unless it was done. It gets a row of its own unless the agent's call has one, or it `isQuiet`. */
  private async gated(call: ToolCall, pass: (id: string) => Promise<Outcome>, isQuiet = false): Promise<void> {
    const { log } = this.turn;
    // Updates that were sent before the request are handled by then.
    await setImmediate();
    const subject = subjectOf(call);
    const own = log.open.find(
      ({ shown, onEnd }) => shown && !onEnd && subjectOf(shown) === subject && !(isQuiet && shown.tool !== call.tool),
    );
    const id = own?.id ?? (isQuiet ? randomUUID() : log.announce(call));
    const recorded = pass(id).then((outcome) => {
      if (own) own.basis = outcome.basis;
      if (!own || outcome.status !== "done" || call.tool === "execute_command") log.finish(id, outcome);
      return outcome;
    });
    const outcome = await this.during(recorded);
    if (outcome.endsRun) this.turn.fail(outcome);
    if (outcome.status !== "done") throw new Error(reportOf(outcome).text);
  }

  private during<Result>(work: Promise<Result>): Promise<Result> {
    this.pending.add(work);
    return work.finally(() => this.pending.delete(work));
  }
}

/** An agent may ask about a line, and then hand it to a shell. */
function spellings(request: acp.CreateTerminalRequest): string[] {
  const { command, args = [], env = [] } = request;
  const isWrapped =
    /^((\/usr)?\/bin\/)?(ba)?sh$/.test(command) && args.length === 2 && args[0] === "-c" && env.length === 0;
  return [commandLine(request), ...(isWrapped ? [args[1]!] : [])];
}
