import { createChecker } from "../check/checker";
import { checkerOptions } from "../config/checker-options";
import type { LiveConfig } from "../config/live-config";
import type { ApprovalRequest, Approver } from "../gate/approver";
import type { ActionTool } from "../gate/tool";
import type { ToolCall } from "../policy/effects";
import type { Risk } from "../policy/risk";
import type { Verdict } from "../policy/verdict";
import type { Project } from "../engine/project";
import { oneTurn } from "../engine/one-turn";
import type * as Api from "./api";
import { approverOf, beforeUser } from "./approvers";
import type { Policy } from "./config";
import { DirectCalls } from "./direct-calls";
import { storedDrafts } from "./drafts";
import { CANNOT_LOOSEN, OwnOptions } from "./own-options";
import { ownTool } from "./own-tool";
import { pausing } from "./pausing";
import { follow, ownPlace, usersPlace, type AgentSetup, type Editor, type Place } from "./place";

type GivenApprover = Api.Approver | Api.ApprovalCallback | undefined;

/** With `editor`, for another extension. Throws where an option or the configuration is wrong. */
export function openLibrary(options: Api.AssentOptions = {}, editor?: Editor): Api.Assent {
  const { roots, home, store, configFile, ...config } = options;
  if (editor && [roots, home, store, configFile].some((given) => given !== undefined))
    throw new Error(`${CANNOT_LOOSEN}, so it cannot set roots, home, store or configFile.`);
  const own = new OwnOptions(config, editor !== undefined);
  return new Library(editor ? usersPlace(editor.project, own) : ownPlace(options, own), own, editor);
}

class Library implements Api.Assent {
  readonly drafts: Api.Drafts;
  private readonly closing = new AbortController();
  private readonly project: Project;
  private readonly config: LiveConfig;
  private readonly calls: DirectCalls;
  private readonly tools = new WeakMap<object, ActionTool>();
  private readonly runs = new Set<Promise<unknown>>();
  private approver: Approver | undefined;

  constructor(
    private readonly place: Place,
    private readonly own: OwnOptions,
    private readonly editor?: Editor,
  ) {
    this.project = place.openProject();
    this.config = this.project.config;
    if (this.config.error) throw new Error(this.config.error);
    this.calls = new DirectCalls(this.project);
    this.drafts = storedDrafts(this.project, editor !== undefined, (approver, options, work) =>
      this.inProject({ approver, isDirect: true }, options, work),
    );
    if (!editor) return;
    const { signal } = this.closing;
    editor.lifetime.throwIfAborted();
    signal.addEventListener("abort", follow(this.config, editor.project.config));
    editor.lifetime.addEventListener("abort", () => void this.end(editor.lifetime.reason), { signal });
  }

  get warnings(): string[] {
    this.config.refresh();
    const { warnings, unreviewed } = this.config;
    return [
      ...warnings,
      ...unreviewed.map(({ source, setting, value }) => `${source}: ${setting} ${value} counts once it is accepted.`),
    ];
  }

  tool<Args extends object, Result>(definition: Api.ToolDefinition<Args, Result>): Api.GatedTool<Args, Result> {
    const tool = ownTool(definition as Api.ToolDefinition<never, unknown>);
    const call = async (args: Args, options: Api.CallOptions | undefined, given?: Approver): Promise<Result> => {
      const signal = this.signalFor(options);
      const approver = this.approverFor(() => given, [tool]);
      const allowed = await this.calls.decide(tool, args ?? {}, approver, signal);
      return definition.run(allowed as Args, { signal });
    };
    const gated = Object.assign((args: Args, options?: Api.CallOptions) => call(args, options), {
      start: (args: Args, options?: Api.CallOptions) => pausing((pause) => call(args, options, approverOf(pause))),
    });
    this.tools.set(gated, tool);
    return gated;
  }

  agent({ tools: given = [], approver: first, model, agent }: Api.AgentOptions = {}): Api.Agent {
    if (this.editor && (model ?? agent) !== undefined)
      throw new Error(`${CANNOT_LOOSEN}, so it cannot choose a model.`);
    if (agent !== undefined && (model !== undefined || given.length > 0))
      throw new TypeError("Another vendor's agent brings its own model and tools.");
    const tools = given.map((gated) => {
      const tool = this.tools.get(gated);
      if (!tool) throw new TypeError("An agent takes only tools that this instance's tool() made.");
      return tool;
    });
    if (new Set(tools.map(({ name }) => name.toLowerCase())).size < tools.length)
      throw new TypeError("Two of the agent's tools have the same name.");
    let own = optionalApprover(first);
    const run = (task: string, options?: Api.CallOptions, pause?: Approver): Promise<Api.AgentResult> =>
      this.inProject(
        { approver: this.approverFor(() => pause ?? own, tools), tools, model },
        options,
        (project, signal) => runAgent(project, task, agent, signal),
      );
    return {
      setApprover: (approver) => void (own = optionalApprover(approver)),
      run: (task, options) => run(task, options),
      start: (task, options) => pausing((pause) => run(task, options, approverOf(pause))),
    };
  }

  check(call: ToolCall): Verdict {
    return this.calls.check(call);
  }

  setApprover(approver: GivenApprover): void {
    this.approver = optionalApprover(approver);
  }

  addApprovalRequirement(tool: string, risk?: Risk): void {
    this.own.require(tool, risk);
    this.config.refresh();
  }

  removeApprovalRequirement(tool: string): void {
    this.own.waive(tool);
    this.config.refresh();
  }

  addPolicy(policy: Policy): void {
    this.own.addPolicy(policy);
    this.config.refresh();
  }

  close(): Promise<void> {
    return this.end(new Error("This instance of Assent was closed."));
  }

  private async end(reason: unknown): Promise<void> {
    this.closing.abort(reason);
    await Promise.allSettled([...this.runs, this.project.dispose()]);
  }

  /** Does work in a project of its own, which follows this one's configuration. */
  private async inProject<Result>(
    setup: AgentSetup,
    options: Api.CallOptions | undefined,
    work: (project: Project, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const signal = this.signalFor(options);
    const project = this.place.openProject(setup);
    const running = work(project, signal)
      .finally(() => project.dispose())
      .finally(follow(project.config, this.config));
    this.runs.add(running);
    return running.finally(() => this.runs.delete(running));
  }

  private signalFor({ signal }: Api.CallOptions = {}): AbortSignal {
    const either = AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])]);
    either.throwIfAborted();
    return either;
  }

  /** Looks for the approver at each request, so that a new one also answers for what is under way. */
  private approverFor(nearest: () => Approver | undefined, tools: ActionTool[]): Approver {
    const current = (): Approver => {
      const given = nearest() ?? this.approver;
      if (!given || !this.editor) return given ?? this.place.approver;
      return beforeUser(given, this.place.approver, (request) => this.isExtensionsOwn(request, tools));
    };
    return {
      get isAbsent() {
        return current().isAbsent;
      },
      ask: (request, settled) => current().ask(request, settled),
      edits: (request) => current().edits?.(request) ?? new Map(),
      concluded: (...conclusion) => current().concluded?.(...conclusion),
      warn: (message) => (current().warn ? current() : this.place.approver).warn?.(message),
    };
  }

  /** Whether it is an extension's own tool, of which the user's configuration has nothing to say. */
  private isExtensionsOwn({ kind, call }: ApprovalRequest, tools: readonly ActionTool[]): boolean {
    const { config } = this.editor!.project;
    config.refresh();
    if (kind !== "call" || config.error || !tools.some(({ name }) => name === call.tool)) return false;
    const { decision, reasons } = createChecker(checkerOptions(config)).check(call);
    if (decision === "allow") return true;
    return !config.get("approveAllTools") && reasons.every(({ routine, effect }) => routine && effect.kind === "tool");
  }
}

function optionalApprover(given: GivenApprover): Approver | undefined {
  return given === undefined ? undefined : approverOf(given);
}

/** One task, from start to end. */
async function runAgent(
  project: Project,
  task: string,
  agent: string | undefined,
  signal: AbortSignal,
): Promise<Api.AgentResult> {
  if (typeof task !== "string" || !task.trim()) throw new TypeError("The agent needs a task, as text.");
  const conversation = await project.start(task);
  let text = "";
  conversation.on("event", (event) => {
    if (event.type === "text") text += event.text;
    else if (event.type === "call") text = "";
  });
  const result = await oneTurn(conversation, signal, () => conversation.send({ text: task }, agent));
  return { ...result, text };
}
