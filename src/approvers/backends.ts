import { userInfo } from "node:os";
import path from "node:path";
import { atMost } from "../base/waiting";
import { CHANNEL_NAMES, type ChannelName } from "../config/channels";
import { itemsOf } from "../config/entries";
import type { LiveConfig } from "../config/live-config";
import type { RunPolicy } from "../config/run-policy";
import type { ApprovalRequest, Approver } from "../gate/approver";
import type { GateContext } from "../gate/context";
import type { Model } from "../models/model";
import { maskWith, secretValues } from "../policy/secret-text";
import { cardOf, type CardContext } from "./card";
import type { Channel, ChannelContext, OpenChannel } from "./channel";
import { firstToAnswer, limitingRounds, reviewedFirst, withoutGrants } from "./combinations";
import { askMasked } from "./presentation";
import { RemoteApprover } from "./remote";
import { objectionTo, review } from "./reviewer";

/** No client loads unless its backend is chosen. */
const CLIENTS = {
  slack: () => import("./slack"),
  telegram: () => import("./telegram"),
  discord: () => import("./discord"),
  webhook: () => import("./webhook"),
  http: () => import("./dashboard"),
} satisfies Record<ChannelName, () => Promise<{ open: OpenChannel }>>;

const CLOSE_MS = 5000;

export interface BackendHost {
  /** The model of this name, or else the configured one. */
  model(name?: string): Promise<Model>;
  /** From the editor's secret storage. */
  secret?(name: string): Promise<string | undefined>;
  /** Whoever is here has come to answer, so no backend is asked, unless `secure` does not list them. */
  readonly isDirect?: boolean;
  notify?(message: string, link?: string): void;
  readonly reach?: ChannelContext["reach"];
  /** Until `settled`, a request of this run waits that only this backend shows. */
  waitElsewhere?(backend: string, settled: AbortSignal, run: string): void;
}

/** A workspace's approval backends. The configuration is read for each request, so a change holds at once. */
export class Backends {
  private readonly opened = new Map<string, Promise<Channel>>();
  private readonly remotes = new Set<RemoteApprover>();
  private readonly secrets = new Set<string>();

  constructor(
    private readonly config: LiveConfig,
    private readonly host: BackendHost,
  ) {}

  /** The service that requests go to, if any. */
  get channelName(): ChannelName | undefined {
    const backend = this.config.get("backend")!;
    const name = backend === "secure" ? this.config.get("via")! : backend;
    return CHANNEL_NAMES.find((each) => each === name);
  }

  readonly mask = (text: string): string => {
    const masked = maskWith(text, [...secretValues(this.config.variables), ...this.secrets]);
    if (this.config.get("backend") !== "presentation") return masked;
    const { home } = this.config.location;
    return home.length > 1 ? masked.replaceAll(home, "~").replaceAll(home.replaceAll("\\", "/"), "~") : masked;
  };

  /** Who answers one run's requests, given the front end's own prompt, and what checks its guardrails. */
  approverFor(run: string, policy: RunPolicy, local: Approver): Pick<GateContext, "approver" | "screen"> {
    const cardContext = this.cardContextFor(run);
    const warn = (message: string): void => local.warn?.(this.mask(message));
    const isAbsent = (): boolean =>
      this.isAbsent(local) && this.channelName === undefined && this.config.get("backend") !== "agent";
    const limited = limitingRounds(warn);
    const approver: Approver = {
      get isAbsent() {
        return isAbsent();
      },
      ask: (request, settled) => {
        const answer = this.askFor(local, cardContext, warn)(request, settled);
        return request.draft ? answer.then(limited) : answer;
      },
      edits: (request) => this.editsOf(request, local),
      concluded: (callIds, used) => local.concluded?.(callIds, used, run),
      warn,
    };
    const screen: GateContext["screen"] = (request, signal) => {
      const guardrails = itemsOf(policy.entries, "guardrails");
      if (guardrails.length === 0) return undefined;
      return objectionTo(cardOf(request(), cardContext), guardrails, () => this.reviewerModel(), signal);
    };
    return { approver, screen };
  }

  cardContextFor(run: string): CardContext {
    return { run, root: this.config.location.roots[0] ?? "", mask: this.mask };
  }

  /** Opened once for each set of approvers and variables. One that failed to open is tried again the next time. */
  channel(name: ChannelName): Promise<Channel> {
    const { config, host } = this;
    const approvers = itemsOf(config.entries, "approvers").map(({ value }) => value);
    const listedOnly = config.get("backend") === "secure";
    const own = new RegExp(`^(APPROVAL_)?${name}_`, "i");
    const variables = Object.entries(config.variables).filter(([variable]) => own.test(variable));
    const key = JSON.stringify([name, approvers, listedOnly, variables]);
    const context: ChannelContext = {
      approvers,
      listedOnly,
      sharedFolder: path.join(config.location.store, "backends"),
      variable: async (variable) => {
        const value = config.variables[variable] || (await host.secret?.(variable));
        if (value && /TOKEN|SECRET|WEBHOOK_URL/.test(variable)) this.secrets.add(value.trim());
        return value;
      },
      notify: (message, link) => host.notify?.(message, link),
      reach: host.reach,
      forbid: (forbidden) => config.forbid(`fetch(${forbidden})`, "Assent's own dashboard"),
    };
    if (!this.opened.has(key)) {
      const opening = CLIENTS[name]().then(({ open }) => open(context));
      this.opened.set(key, opening);
      opening.catch(() => this.opened.delete(key));
    }
    return this.opened.get(key)!;
  }

  /** Also for when a token has changed: the next request opens its channel anew. */
  async close(): Promise<void> {
    await atMost(CLOSE_MS, Promise.all([...this.remotes].map((remote) => remote.drained())));
    const channels = [...this.opened.values()];
    this.opened.clear();
    await Promise.allSettled(channels.map(async (channel) => (await channel).close?.()));
  }

  private askFor(front: Approver, cardContext: CardContext, warn: (message: string) => void): Approver["ask"] {
    const { config, channelName: name } = this;
    const backend = config.get("backend");
    if (backend === "presentation") return askMasked(front, this.mask);
    const here = front.ask.bind(front);
    const local: Approver = { isAbsent: this.isAbsent(front), ask: here, warn };
    if (this.host.isDirect && !local.isAbsent) return backend === "secure" ? withoutGrants(here) : here;
    if (backend === "agent") {
      const instructions = config.get("reviewerInstructions");
      return reviewedFirst(local, (request, settled) =>
        review(cardOf(request, cardContext), () => this.reviewerModel(), settled, instructions),
      );
    }
    let ask = here;
    if (name) {
      const remote = new RemoteApprover(name, () => this.channel(name), cardContext, warn);
      const delay = config.location.surface === "editor" ? config.get("delay")! : 0;
      const racing = firstToAnswer(local, remote, delay, warn);
      this.remotes.add(remote);
      ask = (request, settled) => {
        settled.addEventListener("abort", () => void remote.drained().then(() => this.remotes.delete(remote)));
        // With no prompt here, the run would only look busy.
        if (local.isAbsent && !front.isAbsent) {
          this.host.notify?.(`A request waits for a listed approver on ${name}.`);
          this.host.waitElsewhere?.(name, settled, request.run);
        }
        return racing(request, settled);
      };
    }
    return backend === "secure" ? withoutGrants(ask) : ask;
  }

  /** Under `secure`, whoever sits here is known by their account's name. */
  private isAbsent(local: Approver): boolean {
    if (local.isAbsent || this.config.get("backend") !== "secure") return local.isAbsent === true;
    return !itemsOf(this.config.entries, "approvers").some(({ value }) => value === userInfo().username);
  }

  /** In a presentation the front end knows files by their masked paths, and can only reject them. */
  private editsOf(request: ApprovalRequest, local: Approver): ReadonlyMap<string, string | null> {
    const edits = local.edits?.(request) ?? new Map<string, string | null>();
    const files = request.changes?.files ?? [];
    const renamed = files
      .filter(({ path: file }) => edits.get(this.mask(file)) === null)
      .map(({ path: file }) => [file, null] as const);
    return renamed.length === 0 ? edits : new Map([...edits, ...renamed]);
  }

  private reviewerModel(): Promise<Model> {
    return this.host.model(this.config.get("reviewerModel"));
  }
}
