import { messageOf } from "../../base/errors";
import { parseRule, type RuleList } from "../../policy/rule";

/** All that a rule may match in its source, or more: the calls of one area whose text starts so. */
export interface Reach {
  readonly area: "command" | "read" | "edit" | "web" | "tool" | "none";
  readonly start?: string;
}

/** What becomes of one rule of another product. */
export interface Translation {
  /** An allow's match no more than it did, and a restriction's no less, unless it `fallsShort`. */
  readonly rules: readonly string[];
  readonly reach: Reach;
  /** Why there are no rules, or how they differ. */
  readonly reason?: string;
  readonly fallsShort?: boolean;
}

export interface SourceRule extends Translation {
  /** `other` is a setting that is no rule. */
  readonly list: RuleList | "other";
  readonly written: string;
  readonly source: string;
}

/** One settings file of another product. */
export interface ImportSource {
  readonly product: "claude" | "vscode";
  readonly file: string;
  /** As it is named to the user. */
  readonly label: string;
  readonly scope: "managed" | "user" | "workspace";
  /** In the workspace, but one person's. */
  readonly isLocal?: boolean;
  /** The workspace folder that it belongs to. */
  readonly root?: string;
}

export interface SourceFile extends ImportSource {
  readonly values: Readonly<Record<string, unknown>>;
}

export interface Machine {
  readonly home: string;
  readonly platform: NodeJS.Platform;
}

/** The rules of the chosen file, and those that hold beside them in that product. */
export interface Reading {
  readonly own: readonly SourceRule[];
  readonly beside: readonly SourceRule[];
}

export const NOWHERE: Reach = { area: "none" };

export function isShared({ scope, isLocal }: ImportSource): boolean {
  return scope === "workspace" && !isLocal;
}

export function lost(reason: string, reach: Reach = NOWHERE): Translation {
  return { rules: [], reach, reason, fallsShort: true };
}

export function carried(rules: readonly string[], reach: Reach, reason?: string): Translation {
  try {
    rules.forEach(parseRule);
    return { rules, reach, reason };
  } catch (error) {
    return lost(`Assent cannot spell it: ${messageOf(error)}`, reach);
  }
}

/** One source rule that stands for several. */
export function combined(parts: readonly Translation[], reach: Reach): Translation {
  return {
    rules: [...new Set(parts.flatMap(({ rules }) => rules))],
    reach,
    reason: (parts.find(({ fallsShort }) => fallsShort) ?? parts.find(({ reason }) => reason))?.reason,
    fallsShort: parts.some(({ fallsShort }) => fallsShort),
  };
}
