import type { Model, ModelRequest, Reply } from "../../../src/models/model";
import type { ScriptedCall } from "../../support/model-wire";

export const calling = (...calls: ScriptedCall[]): Reply => ({
  parts: calls.map((call, at) => ({ type: "call", id: `c${at}`, ...call })),
  end: "complete",
});
export const saying = (text: string): Reply => ({ parts: [{ type: "text", text }], end: "complete" });

/** A model without a server, for replies that depend on the request or wait for each other. */
export function standIn(
  reply: (request: ModelRequest, index: number) => Reply | Promise<Reply>,
  contextTokens?: number,
) {
  const requests: ModelRequest[] = [];
  const respond = async (request: ModelRequest) => reply(request, requests.push(request) - 1);
  return { name: "stand/in", contextTokens, respond, requests } satisfies Model & { requests: unknown };
}
