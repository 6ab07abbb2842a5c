import type {
  LanguageModelV3FinishReason,
  LanguageModelV3StreamPart,
  LanguageModelV3ToolCall,
  LanguageModelV3Usage,
} from "@ai-sdk/provider";
import { secureJsonParse } from "@ai-sdk/provider-utils";
import { BROKE_OFF } from "./failures";
import type { CallPart, ProviderData, Reply } from "./model";

interface TextPart {
  readonly type: "text" | "reasoning";
  text: string;
  providerData?: ProviderData;
}

export interface StreamedReply extends Omit<Reply, "usage"> {
  readonly tokens: LanguageModelV3Usage;
}

/** Puts a reply together from the parts that a provider's client streams. */
export class SdkReply {
  private readonly parts: (TextPart | CallPart)[] = [];
  private readonly open = new Map<string, TextPart>();
  private ending: Omit<StreamedReply, "parts"> | undefined;

  add(part: LanguageModelV3StreamPart): void {
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const type = part.type.startsWith("text") ? "text" : "reasoning";
        const key = `${type} ${part.id}`;
        const block = this.open.get(key) ?? { type, text: "" };
        if (!this.open.has(key)) this.parts.push(block);
        if ("delta" in part) block.text += part.delta;
        block.providerData = part.providerMetadata ?? block.providerData;
        // Some providers use an id again.
        if (part.type.endsWith("end")) this.open.delete(key);
        else this.open.set(key, block);
        break;
      }
      case "tool-call":
        this.parts.push(callOf(part));
        break;
      case "finish":
        this.ending = { end: endOf(part.finishReason), tokens: part.usage };
        break;
      case "error":
        throw part.error;
      default:
    }
  }

  finished(): StreamedReply {
    if (!this.ending) throw new Error(BROKE_OFF);
    // Anthropic sends blank text, but refuses to take it back.
    const parts = this.parts.filter((part) => part.type === "call" || part.text.trim() || part.providerData);
    return { parts, ...this.ending };
  }
}

function callOf({ toolCallId: id, toolName: tool, input, providerMetadata }: LanguageModelV3ToolCall): CallPart {
  const call = { type: "call", id, tool, providerData: providerMetadata } as const;
  try {
    // Many models send nothing for a call without arguments.
    return { ...call, input: secureJsonParse(input.trim() || "{}"), malformed: undefined };
  } catch {
    return { ...call, input, malformed: "they are not valid JSON" };
  }
}

function endOf({ unified, raw }: LanguageModelV3FinishReason): Reply["end"] {
  // A stream that merely closes has the reason "other", and none from the provider.
  if (unified === "error" || (unified === "other" && !raw)) throw new Error(raw ?? BROKE_OFF);
  if (unified === "length") return "cut";
  return unified === "content-filter" ? "filtered" : "complete";
}
