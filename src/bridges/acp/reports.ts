import type { Diff, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { isRecord } from "../../base/records";

// A report is all that an agent has said of one tool call.

/** A permission request may repeat only part of the input, so inputs add up. */
export function merged(report: ToolCallUpdate | undefined, update: ToolCallUpdate): ToolCallUpdate {
  const given = Object.entries(update).filter(([, value]) => value !== undefined && value !== null);
  return {
    ...report,
    ...Object.fromEntries(given),
    toolCallId: update.toolCallId,
    rawInput: { ...inputOf(report), ...inputOf(update) },
  };
}

export function inputOf(report: ToolCallUpdate | undefined): Record<string, unknown> {
  return isRecord(report?.rawInput) ? report.rawInput : {};
}

/** The first of these arguments that is text. */
export function textIn(input: Record<string, unknown>, ...names: string[]): string | undefined {
  return names.map((name) => input[name]).find((value): value is string => typeof value === "string" && value !== "");
}

export function textOf({ content }: ToolCallUpdate): string {
  return (content ?? [])
    .flatMap((part) => (part.type === "content" && part.content.type === "text" ? part.content.text : []))
    .join("\n");
}

export function diffsOf({ content }: ToolCallUpdate): Diff[] {
  return (content ?? []).filter((part) => part.type === "diff");
}
