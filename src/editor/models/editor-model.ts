import * as vscode from "vscode";
import { withImageLimits } from "../../models/images";
import {
  argumentsOf,
  type CallPart,
  type Message,
  type Model,
  type ModelRequest,
  type Reply,
  type ReplyPart,
} from "../../models/model";
import { EDITOR_PREFIX } from "../../models/providers";
import { type Heartbeat, STALL_MS, watched } from "../../models/watchdog";
import { messageOf } from "../../base/errors";
import { oneLine } from "../../base/text";

const JUSTIFICATION = "Assent sends your task, and the files that its agent reads, to this model.";

// The stable API of VS Code 1.105 has no part for an image, nor for thinking.
const NO_IMAGES = "Assent cannot send images to a model that VS Code provides.";

// Copilot's limit on tools, and its words for a request or a reply that does not fit.
const MAX_TOOLS = 128;
const TOO_LONG = /exceeds token limit/i;
const UNFINISHED = /^(Response too long|Invalid JSON for tool call)/i;

/** By `LanguageModelError.code`. */
const ADVICE: Record<string, string> = {
  NoPermissions: "Assent may not use this model. Allow it in the Accounts menu, or choose another model.",
  Blocked: "The model's provider blocked the request, perhaps for a quota. Try later, or choose another model.",
  NotFound: "The model is no longer available. Choose another model.",
};

export function nameOf({ vendor, id }: vscode.LanguageModelChat): string {
  return `${EDITOR_PREFIX}${vendor}/${id}`;
}

/** A model that another extension provides through `vscode.lm`. */
export function editorModel(chat: vscode.LanguageModelChat): Model {
  const model: Model = {
    name: nameOf(chat),
    contextTokens: chat.maxInputTokens,
    respond: (request) =>
      watched(request, STALL_MS, async (signal, alive) => {
        const cancellation = new vscode.CancellationTokenSource();
        const cancel = (): void => cancellation.cancel();
        signal.addEventListener("abort", cancel);
        try {
          return await stream(chat, request, cancellation.token, alive);
        } catch (error) {
          const advice = ADVICE[(error as vscode.LanguageModelError | undefined)?.code ?? ""];
          const explained = new Error(`${advice ?? `${chat.name} failed.`} (${messageOf(error)})`, { cause: error });
          throw Object.assign(explained, TOO_LONG.test(messageOf(error)) && { code: "CONTEXT_FULL" });
        } finally {
          signal.removeEventListener("abort", cancel);
          cancellation.dispose();
        }
      }),
  };
  return withImageLimits(model, NO_IMAGES);
}

async function stream(
  chat: vscode.LanguageModelChat,
  request: ModelRequest,
  token: vscode.CancellationToken,
  alive: Heartbeat,
): Promise<Reply> {
  // The API has no system role.
  const messages = [vscode.LanguageModelChatMessage.User(request.system), ...request.messages.map(toChatMessage)];
  const spare = request.tools.slice(MAX_TOOLS).map(({ name }) => name);
  if (spare.length > 0 && request.messages.length === 1)
    request.onNotice(
      `${chat.name} takes ${MAX_TOOLS} tools, so these are left out: ${oneLine(spare.join(", "), 1000)}`,
    );
  const tools = request.tools.slice(0, MAX_TOOLS).map(({ name, description, parameters }) => ({
    name,
    description,
    inputSchema: parameters,
  }));
  const response = await chat.sendRequest(messages, { tools, justification: JUSTIFICATION }, token);
  let text = "";
  const calls: CallPart[] = [];
  let end: Reply["end"] = "complete";
  try {
    for await (const part of response.stream) {
      // VS Code may not pass a cancellation on once the request has started.
      if (token.isCancellationRequested) throw new vscode.CancellationError();
      alive(part instanceof vscode.LanguageModelTextPart ? part.value.length : 0);
      if (part instanceof vscode.LanguageModelTextPart) {
        text += part.value;
        request.onText(part.value);
      } else if (part instanceof vscode.LanguageModelToolCallPart) {
        calls.push({ type: "call", id: part.callId, tool: part.name, input: part.input });
      }
    }
  } catch (error) {
    if (!UNFINISHED.test(messageOf(error))) throw error;
    end = "cut";
  }
  return { parts: text.trim() ? [{ type: "text", text }, ...calls] : calls, end };
}

function toChatMessage(message: Message): vscode.LanguageModelChatMessage {
  switch (message.role) {
    case "user":
      return vscode.LanguageModelChatMessage.User(message.text);
    case "assistant":
      return vscode.LanguageModelChatMessage.Assistant(
        message.parts.filter(({ type }) => type !== "reasoning").map(toChatPart),
      );
    case "tool":
      return vscode.LanguageModelChatMessage.User(
        message.results.map(
          ({ id, text }) => new vscode.LanguageModelToolResultPart(id, [new vscode.LanguageModelTextPart(text)]),
        ),
      );
  }
}

function toChatPart(part: ReplyPart): vscode.LanguageModelTextPart | vscode.LanguageModelToolCallPart {
  return part.type === "call"
    ? new vscode.LanguageModelToolCallPart(part.id, part.tool, argumentsOf(part))
    : new vscode.LanguageModelTextPart(part.text);
}
