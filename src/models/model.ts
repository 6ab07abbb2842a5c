import type { Image } from "../base/images";
import type { EFFORTS } from "../config/options";
import type { Outcome } from "../gate/outcome";
import { isRecord } from "../base/records";

/** What a provider needs back with a part in later requests, such as a thought signature. Plain JSON. */
export type ProviderData = Record<string, Record<string, unknown>>;

export interface CallPart {
  readonly type: "call";
  readonly id: string;
  readonly tool: string;
  readonly input: unknown;
  /** Why the arguments could not be read. Such a call never runs. */
  readonly malformed?: string;
  /** Its reply was cut off, so its arguments may be too. It never runs either. */
  readonly cut?: boolean;
  readonly providerData?: ProviderData;
}

export type ReplyPart =
  CallPart | { readonly type: "text" | "reasoning"; readonly text: string; readonly providerData?: ProviderData };

export interface CallResult extends Pick<Outcome, "status"> {
  readonly text: string;
  readonly images?: readonly Image[];
  readonly id: string;
  readonly tool: string;
}

/** Plain JSON, so that a conversation can be saved and resumed. */
export type Message =
  /** A `note` comes from Assent, not from the user. `tasks` is what the user wrote, where `text` has more. */
  | {
      readonly role: "user";
      readonly text: string;
      readonly images?: readonly Image[];
      readonly note?: boolean;
      readonly tasks?: string;
      /** The file that a note quotes. */
      readonly instructionsFrom?: string;
    }
  | { readonly role: "assistant"; readonly parts: readonly ReplyPart[] }
  | { readonly role: "tool"; readonly results: readonly CallResult[] };

export interface ToolDescription {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema. */
  readonly parameters: object;
}

export type Effort = (typeof EFFORTS)[number];

export interface ModelRequest {
  readonly system: string;
  readonly messages: readonly Message[];
  readonly tools: readonly ToolDescription[];
  readonly signal: AbortSignal;
  readonly onText: (text: string) => void;
  readonly onThinking?: (text: string) => void;
  /** Left out, the provider chooses. */
  readonly effort?: Effort;
  /** Takes what the user should hear while waiting. One that `isStatus`, such as a retry's, is outdated by the next. */
  readonly onNotice: (text: string, isStatus?: boolean) => void;
}

/** The tokens of one reply. */
export interface Usage {
  /** All that was sent, the cached part included. */
  readonly input: number;
  readonly output: number;
  /** How much of the input was read from the provider's cache. */
  readonly cached?: number;
  /** In US dollars, where the price is known. */
  readonly cost?: number;
}

export interface Reply {
  readonly parts: readonly ReplyPart[];
  /** `cut` by the token limit, or `filtered` by the provider. */
  readonly end: "complete" | "cut" | "filtered";
  readonly usage?: Usage;
}

export interface Model {
  /** For the user, such as `anthropic/claude-sonnet-5-5`. */
  readonly name: string;
  /** How much input it takes, where that is known. */
  readonly contextTokens?: number;
  /**
   * Streams one reply. It rejects with a message fit for the user, also where the reply broke off, and with the code
   * `CONTEXT_FULL` where the request was too long, or `REQUEST_REFUSED` where something else in it was at fault.
   */
  respond(request: ModelRequest): Promise<Reply>;
}

/** A past call's arguments as providers take them back: they refuse anything but an object. */
export function argumentsOf({ input }: CallPart): object {
  return isRecord(input) ? input : {};
}

/** What a reply says, without its thinking and its calls. */
export function textIn(parts: readonly ReplyPart[]): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}
