import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import * as z from "zod";
import { orUndefined } from "../base/errors";
import { atMost } from "../base/waiting";
import type { Ending } from "../processes/ending";
import { signalProcess } from "../processes/process-tree";
import type { ProgramLaunch, SpokenTo } from "../processes/program";
import type { CommandRun } from "../processes/supervise";
import type { SharedAccess } from "./access";
import { type Launch, NODE_VARIABLES } from "./launch";
import type { Notice, Order, Setup } from "./messages";
import { openOutlet, type Service } from "./outlet";
import { PipedProcess } from "./piped-process";
import { Ports } from "./ports";
import { watchSize } from "./size-watch";
import { SUPERVISOR_SCRIPT } from "./supervisor.macro";
import { SandboxUnstarted } from "./unstarted";

const START_TIMEOUT_MS = 30_000;
/** How long the supervisor has to end a command, before the whole sandbox is ended in its place. */
const STOP_TIMEOUT_MS = 5000;
const CLOCK_MS = 100;
const MAX_LINE_LENGTH = 2 ** 20;

const NOTICE = z.object({
  id: z.int(),
  output: z.string().optional(),
  log: z.string().optional(),
  error: z.string().optional(),
  ending: z
    .union([
      z.object({ kind: z.literal("exited"), code: z.union([z.int(), z.string().max(20)]) }),
      z.object({ kind: z.literal("stopped") }),
    ])
    .optional(),
}) satisfies z.ZodType<Notice>;

export interface SandboxOptions {
  readonly setup: Setup;
  /** The folder that takes all that its programs write, and how much they may add to it. */
  readonly written: string;
  readonly maxWrittenBytes?: number;
  /** The folder for its outlet, and what answers there. */
  readonly own: string;
  readonly services: ReadonlyMap<string, Service>;
  readonly access: SharedAccess;
}

/** One long-lived sandbox. Its commands and jobs share its files, its loopback and its processes. */
export class Sandbox<Kind extends Launch = Launch> {
  /** Resolves once none of its processes is left. */
  readonly ended: Promise<void>;
  isRunning = true;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly listeners = new Map<number, (notice: Notice) => void>();
  private lastId = 0;
  /** Why it ended, where nobody asked for that. */
  fault = "";

  static async start<Kind extends Launch>(
    launcher: (command: readonly string[]) => Kind,
    options: SandboxOptions,
  ): Promise<Sandbox<Kind>> {
    const { access, setup } = options;
    const launch = launcher([process.execPath, "-e", SUPERVISOR_SCRIPT, JSON.stringify(setup)]);
    const ports = new Ports(
      access,
      { firstProcess: () => sandbox.firstProcess, send: (order) => sandbox.send(order) },
      setup,
    );
    const closeOutlet = await openOutlet(options.own, new Map([...options.services, ...ports.services]));
    const sandbox: Sandbox<Kind> = new Sandbox(launch, ports, options);
    void sandbox.ended.then(() => (closeOutlet(), ports.close()));
    const timer = setTimeout(() => void sandbox.stop("It took too long."), START_TIMEOUT_MS);
    const { error } = await sandbox.noticeFor(0, () => true);
    clearTimeout(timer);
    if (error !== undefined) throw new SandboxUnstarted(error);
    return sandbox;
  }

  private constructor(
    readonly launch: Kind,
    readonly ports: Ports,
    private readonly options: SandboxOptions,
  ) {
    const { written, maxWrittenBytes } = options;
    // In a session of its own, Ctrl-C at a terminal does not reach it.
    const child = (this.child = spawn(launch.program, launch.args, { cwd: "/", env: NODE_VARIABLES, detached: true }));
    child.stdin.on("error", () => undefined);
    let [complaint, partial] = ["", ""];
    child.stderr.setEncoding("utf8").on("data", (text: string) => (complaint = (complaint + text).slice(0, 2000)));
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const lines = (partial + text).split("\n");
      partial = lines.pop()!.slice(0, MAX_LINE_LENGTH);
      for (const notice of lines.flatMap((line) => orUndefined(() => NOTICE.parse(JSON.parse(line))) ?? []))
        this.listeners.get(notice.id)?.(notice);
    });
    const root = (): string | undefined => this.firstProcess?.toString().replace(/.+/, "/proc/$&/root");
    const stopWatching = watchSize(written, root, (excess) => void this.stop(excess), maxWrittenBytes);
    this.ended = new Promise((resolve) => {
      child.on("error", ({ message }) => (complaint ||= message));
      child.on("close", () => {
        this.isRunning = false;
        stopWatching();
        const error = this.fault || complaint.trim() || "The sandbox ended, with all its processes.";
        for (const [id, listener] of this.listeners) listener({ id, error });
        resolve();
      });
    });
  }

  /** How many commands and jobs run in it. */
  get commands(): number {
    return this.listeners.size;
  }

  async run({ program, args, input, folder, variables, timeoutMs, signal, output }: CommandRun): Promise<Ending> {
    if (signal.aborted) return { kind: "stopped" };
    if (!this.isRunning) throw new SandboxUnstarted("it has ended.");
    const id = ++this.lastId;
    this.ports.refresh();
    let [insisting, timedOut]: [NodeJS.Timeout | undefined, Ending | undefined] = [undefined, undefined];
    const stop = (): void => {
      this.send({ id, stop: true });
      // A command can suspend the supervisor.
      insisting ??= setTimeout(() => void this.stop("The sandbox stopped answering."), STOP_TIMEOUT_MS);
    };
    const endClock = this.countDown(
      timeoutMs,
      () => ((timedOut = { kind: "timeout", seconds: timeoutMs! / 1000 }), stop()),
    );
    signal.addEventListener("abort", stop);
    this.send({ id, start: { program, args, input, folder, variables } });
    const { ending, error } = await this.noticeFor(id, (notice) => {
      if (notice.output) output.add(notice.output);
      return notice.output === undefined;
    });
    endClock();
    clearTimeout(insisting);
    signal.removeEventListener("abort", stop);
    if (timedOut) return timedOut;
    if (!ending && !signal.aborted) throw new Error(error);
    return ending ?? { kind: "stopped" };
  }

  /** Starts a program that is spoken to over its standard streams. */
  open(launch: ProgramLaunch): SpokenTo & { readonly ended: Promise<void> } {
    if (!this.isRunning) throw new SandboxUnstarted("it has ended.");
    const id = ++this.lastId;
    const child = new PipedProcess((input) => this.send({ id, input }));
    this.ports.refresh();
    this.send({ id, open: launch });
    const ended = this.noticeFor(id, (notice) => child.take(notice)).then((last) => child.finish(last));
    const end = async (): Promise<void> => {
      this.send({ id, stop: true });
      const insisting = setTimeout(() => void this.stop("The sandbox stopped answering."), STOP_TIMEOUT_MS);
      await ended;
      clearTimeout(insisting);
    };
    return { child, ended, end };
  }

  stop(fault = ""): Promise<void> {
    if (!this.isRunning) return this.ended;
    this.isRunning = false;
    this.fault = fault;
    this.holdProcess(true);
    // With the first process inside, the kernel ends all others before bubblewrap exits.
    const first = this.firstProcess;
    if (first !== undefined) signalProcess(first, "SIGKILL");
    else {
      // The supervisor then ends its commands, and itself.
      this.child.stdin.end();
      void atMost(STOP_TIMEOUT_MS, this.ended).then(() => this.child.kill("SIGKILL"));
    }
    return this.ended;
  }

  private get firstProcess(): number | undefined {
    return this.launch.firstProcess(this.child.pid);
  }

  private send(order: Order): void {
    this.child.stdin.write(`${JSON.stringify(order)}\n`);
  }

  /** Calls `expire` after this time, less that in which a request waited. Returns what ends the count. */
  private countDown(ms: number | undefined, expire: () => void): () => void {
    let [left, last] = [ms ?? Infinity, performance.now()];
    const timer = setInterval(() => {
      const now = performance.now();
      if (this.options.access.waiting === 0) left -= now - last;
      last = now;
      if (left > 0) return;
      clearInterval(timer);
      expire();
    }, CLOCK_MS);
    return () => clearInterval(timer);
  }

  private async noticeFor(id: number, isLast: (notice: Notice) => boolean): Promise<Notice> {
    this.holdProcess(true);
    const last = await new Promise<Notice>((resolve) =>
      this.listeners.set(id, (notice) => void (isLast(notice) && resolve(notice))),
    );
    this.listeners.delete(id);
    if (this.isRunning && this.listeners.size === 0) this.holdProcess(false);
    return last;
  }

  /** An idle sandbox keeps no program from exiting. */
  private holdProcess(holds: boolean): void {
    for (const handle of [this.child, ...(this.child.stdio.slice(0, 3) as Socket[])]) handle[holds ? "ref" : "unref"]();
  }
}
