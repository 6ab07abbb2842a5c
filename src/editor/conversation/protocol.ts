// What the extension host and the page tell each other. All text in it is untrusted.
import * as z from "zod/mini";
import type { Image } from "../../base/images";
import type { CallRow } from "../../engine/call-row";
import type { RunUsage } from "../../present/usage";
import type { ShownRequest } from "./request-protocol";

const COMMANDS = [
  "stop",
  "resume",
  "switchMode",
  "chooseModel",
  "chooseEffort",
  "compact",
  "openRun",
  "reviewChanges",
  "undoRun",
  "reviewDraft",
  "showDraft",
  "discardDraft",
  "getStarted",
  "startTour",
] as const;

const image = z.object({ mediaType: z.string(), base64: z.string() });

export const pageMessage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("refresh") }),
  z.object({ type: z.literal("send"), text: z.string(), images: z.array(image) }),
  z.object({ type: z.literal("choose"), question: z.string(), choice: z.int() }),
  z.object({ type: z.literal("switch"), run: z.string() }),
  z.object({ type: z.literal("typing"), isTyping: z.boolean(), isEmpty: z.boolean() }),
  z.object({ type: z.literal("command"), name: z.enum(COMMANDS) }),
  z.object({ type: z.literal("undo"), call: z.string() }),
  z.object({ type: z.literal("output"), call: z.string() }),
  z.object({ type: z.literal("rewind"), row: z.string() }),
  z.object({ type: z.literal("withdraw"), message: z.string() }),
  z.object({ type: z.literal("takeReturned") }),
  z.object({ type: z.literal("answer"), request: z.string(), label: z.string() }),
  z.object({ type: z.literal("show"), request: z.string() }),
  z.object({ type: z.literal("showAll"), request: z.string() }),
  z.object({ type: z.literal("goTo"), request: z.string() }),
  z.object({ type: z.literal("tick"), request: z.string(), path: z.string(), accepted: z.boolean() }),
  z.object({ type: z.literal("link"), href: z.string() }),
  z.object({ type: z.literal("open"), path: z.string() }),
  z.object({ type: z.literal("server"), port: z.int() }),
  z.object({ type: z.literal("copy"), text: z.string() }),
  z.object({ type: z.literal("complete"), query: z.string() }),
]);

export type PageMessage = z.infer<typeof pageMessage>;
export type Command = (typeof COMMANDS)[number];

export interface ShownCall extends Readonly<CallRow> {
  readonly verb: string;
  /** The subject is a file that can be opened. */
  readonly isFile: boolean;
  /** It is an approved plan that can be opened. */
  readonly isPlan: boolean;
  /** It only read the workspace, unasked, and has nothing to show but text. */
  readonly isPlainRead: boolean;
}

export interface ShownQuestion {
  readonly id: string;
  readonly kind: "question";
  readonly text: string;
  readonly choices: readonly string[];
}

export type ShownRow =
  | ShownCall
  | ShownQuestion
  | { readonly id: string; readonly kind: "task"; readonly text: string; readonly images?: readonly Image[] }
  | { readonly id: string; readonly kind: "text" | "thinking" | "notice"; readonly text: string }
  | { readonly id: string; readonly kind: "end"; readonly status: string; readonly error?: string };

export interface QueuedMessage {
  readonly id: string;
  readonly text: string;
  readonly imageCount: number;
}

/** All that the page shows but for the rows. */
export interface Status {
  readonly state: "running" | "idle" | "interrupted";
  readonly mode: { readonly label: string; readonly description: string; readonly isBypass: boolean };
  readonly model?: string;
  /** Its turn or its jobs go on in another window. */
  readonly isElsewhere: boolean;
  /** It is not another vendor's. */
  readonly isOwnAgent: boolean;
  readonly hasTour: boolean;
  readonly effort?: string;
  readonly usage?: RunUsage;
  readonly todos: readonly { readonly text: string; readonly status: "pending" | "active" | "done" }[];
  readonly queued: readonly QueuedMessage[];
  /** Messages wait to go back into the input, which asks for them when it is ready. */
  readonly hasReturned: boolean;
  /** The row of the question that the next message answers. */
  readonly question?: string;
  readonly requests: readonly ShownRequest[];
  /** The other open runs that wait, each with its first request. One without has asked a question. */
  readonly othersWaiting: readonly { readonly run: string; readonly title: string; readonly request?: string }[];
  /** Says which requests wait where the user cannot answer them. */
  readonly elsewhere?: string;
  /** The calls whose preview was started, and has not come back. */
  readonly previewing: readonly string[];
  /** The run's draft, and whether that waits for a review. */
  readonly draft?: { readonly waits: boolean; readonly size?: string };
  readonly undoable: readonly string[];
  /** The calls whose changes were all taken back. */
  readonly undone: readonly string[];
  /** How many background jobs are running. */
  readonly jobs: number;
  /** The ports on which programs in the run's sandbox listen. */
  readonly servers: readonly number[];
}

export type HostMessage =
  /** With `reset` the rows replace all others. Else each is new, or replaces the one with its id. */
  | { readonly type: "update"; readonly reset: boolean; readonly rows: readonly ShownRow[]; readonly status: Status }
  | { readonly type: "sent"; readonly taken: boolean }
  | { readonly type: "returned"; readonly texts: readonly string[]; readonly images: readonly Image[] }
  | { readonly type: "files"; readonly query: string; readonly paths: readonly string[] };
