export interface ScriptedCall {
  tool: string;
  /** A string is sent as it is, so it can be broken JSON. */
  input: object | string;
  id?: string;
}

export interface ScriptedReply {
  text?: string;
  calls?: ScriptedCall[];
  thinking?: string;
  /** Where a chat-completions server puts it. */
  thinkingField?: "reasoning" | "reasoning_content";
  /** How many of the input tokens were read from the cache, and written to it. */
  cache?: { read: number; written: number };
  /** Sent as Anthropic's thinking signature, OpenAI's encrypted reasoning or Gemini's thought signature. */
  signature?: string;
  /** Reports that the token limit ended the reply. */
  cut?: boolean;
}

type Reply = Omit<ScriptedReply, "calls"> & { calls: Required<ScriptedCall>[] };

/** The events of one streamed reply. Those in `ending` tell the client that it is complete. */
type WireFormat = (reply: Reply) => { content: object[]; ending: (object | string)[] };

export const USAGE = { input: 120, output: 30 };

const halves = (text = "") => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);
const argumentsOf = ({ input }: ScriptedCall) => (typeof input === "string" ? input : JSON.stringify(input));

const chatCompletions: WireFormat = ({ text, calls, signature, cut, thinking, thinkingField, cache }) => {
  const extra_content = signature && { google: { thought_signature: signature } };
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    id: "chatcmpl-1",
    object: "chat.completion.chunk",
    choices: [{ index: 0, delta, finish_reason }],
  });
  return {
    content: [
      chunk({ role: "assistant" }),
      ...halves(thinking).map((half) => chunk({ [thinkingField ?? "reasoning_content"]: half })),
      ...halves(text).map((content) => chunk({ content })),
      ...calls.flatMap((call, index) => [
        chunk({
          tool_calls: [
            { index, id: call.id, type: "function", function: { name: call.tool, arguments: "" }, extra_content },
          ],
        }),
        ...halves(argumentsOf(call)).map((half) => chunk({ tool_calls: [{ index, function: { arguments: half } }] })),
      ]),
    ],
    ending: [
      chunk({}, cut ? "length" : calls.length ? "tool_calls" : "stop"),
      {
        choices: [],
        usage: {
          prompt_tokens: USAGE.input,
          completion_tokens: USAGE.output,
          prompt_tokens_details: cache && { cached_tokens: cache.read },
        },
      },
      "[DONE]",
    ],
  };
};

const anthropicMessages: WireFormat = ({ text, calls, signature, cut, thinking, cache }) => {
  const blocks: [start: object, deltas: object[]][] = [];
  if (signature) {
    const thoughts = halves(thinking).map((thinking) => ({ type: "thinking_delta", thinking }));
    blocks.push([{ type: "thinking", thinking: "" }, [...thoughts, { type: "signature_delta", signature }]]);
  }
  if (text) blocks.push([{ type: "text", text: "" }, halves(text).map((text) => ({ type: "text_delta", text }))]);
  for (const call of calls) {
    const deltas = halves(argumentsOf(call)).map((partial_json) => ({ type: "input_json_delta", partial_json }));
    blocks.push([{ type: "tool_use", id: call.id, name: call.tool, input: {} }, deltas]);
  }
  const stop_reason = cut ? "max_tokens" : calls.length ? "tool_use" : "end_turn";
  return {
    content: [
      {
        type: "message_start",
        message: {
          id: `msg_${calls[0]?.id ?? 1}`,
          type: "message",
          role: "assistant",
          model: "scripted",
          content: [],
          usage: {
            // Only Anthropic leaves the cache out of this count.
            input_tokens: USAGE.input - (cache ? cache.read + cache.written : 0),
            cache_read_input_tokens: cache?.read,
            cache_creation_input_tokens: cache?.written,
            output_tokens: 0,
          },
        },
      },
      ...blocks.flatMap(([content_block, deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
    ],
    ending: [
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: USAGE.output } },
      { type: "message_stop" },
    ],
  };
};

const openaiResponses: WireFormat = ({ text, calls, signature, cut, thinking, cache }) => {
  const items: [item: object, deltas: object[]][] = [];
  if (signature) {
    const item_id = `rs_${signature}`;
    const summary = (thinking?.split("\n\n") ?? []).flatMap((part, summary_index) =>
      [
        { type: "response.reasoning_summary_part.added" },
        ...halves(part).map((delta) => ({ type: "response.reasoning_summary_text.delta", delta })),
        { type: "response.reasoning_summary_part.done" },
      ].map((event) => ({ ...event, item_id, summary_index })),
    );
    items.push([{ type: "reasoning", id: item_id, encrypted_content: signature }, summary]);
  }
  if (text) {
    const deltas = halves(text).map((delta) => ({ type: "response.output_text.delta", item_id: "msg_1", delta }));
    items.push([{ type: "message", id: "msg_1", role: "assistant", content: [{ type: "output_text", text }] }, deltas]);
  }
  for (const call of calls) {
    const item = { type: "function_call", id: `fc_${call.id}`, call_id: call.id, name: call.tool };
    items.push([{ ...item, arguments: argumentsOf(call), status: "completed" }, []]);
  }
  const usage = {
    input_tokens: USAGE.input,
    output_tokens: USAGE.output,
    total_tokens: USAGE.input + USAGE.output,
    input_tokens_details: cache && { cached_tokens: cache.read, cache_write_tokens: cache.written },
  };
  return {
    content: [
      { type: "response.created", response: { id: "resp_1", created_at: 1, model: "scripted" } },
      ...items.flatMap(([item, deltas], output_index) => [
        { type: "response.output_item.added", output_index, item },
        ...deltas.map((delta) => ({ ...delta, output_index })),
        { type: "response.output_item.done", output_index, item },
      ]),
    ],
    ending: [
      cut
        ? { type: "response.incomplete", response: { usage, incomplete_details: { reason: "max_output_tokens" } } }
        : { type: "response.completed", response: { id: "resp_1", usage } },
    ],
  };
};

const gemini: WireFormat = ({ text, calls, signature, cut, thinking, cache }) => {
  const chunk = (part: object, finishReason?: string) => ({
    candidates: [{ content: { role: "model", parts: [part] }, finishReason }],
  });
  // Only Gemini counts thinking apart from the output.
  const thoughtsTokenCount = thinking ? 10 : 0;
  const usageMetadata = {
    promptTokenCount: USAGE.input,
    cachedContentTokenCount: cache?.read,
    candidatesTokenCount: USAGE.output - thoughtsTokenCount,
    thoughtsTokenCount,
  };
  return {
    content: [
      ...halves(thinking).map((text) => chunk({ text, thought: true })),
      ...halves(text).map((text) => chunk({ text })),
      ...calls.map(({ tool, input }) =>
        chunk({ functionCall: { name: tool, args: input }, thoughtSignature: signature }),
      ),
    ],
    ending: [{ ...chunk({ text: "" }, cut ? "MAX_TOKENS" : "STOP"), usageMetadata }],
  };
};

/** A call comes whole, and its arguments are an object. */
const ollamaChat: WireFormat = ({ text, calls, thinking, cut }) => {
  const chunk = (message: object) => ({ message: { role: "assistant", content: "", ...message }, done: false });
  const counts = { prompt_eval_count: USAGE.input, eval_count: USAGE.output };
  return {
    content: [
      ...halves(thinking).map((half) => chunk({ thinking: half })),
      ...halves(text).map((content) => chunk({ content })),
      ...calls.map(({ id, tool, input }) =>
        chunk({ tool_calls: [{ id, function: { name: tool, arguments: input } }] }),
      ),
    ],
    ending: [{ ...chunk({}), done: true, done_reason: cut ? "length" : "stop", ...counts }],
  };
};

/** By how the request's path ends. */
export const WIRE_FORMATS: Record<string, WireFormat> = {
  "/chat/completions": chatCompletions,
  "/api/chat": ollamaChat,
  "/messages": anthropicMessages,
  "/responses": openaiResponses,
  ":streamGenerateContent?alt=sse": gemini,
};
