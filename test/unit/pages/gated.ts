import { z } from "zod";
import type { Answer, ApprovalRequest } from "../../../src/gate/approver";
import type { ToolCall } from "../../../src/policy/effects";
import { configured, type Places } from "../config/configured";
import { openGate } from "../gate/open-gate";

interface Attendance {
  /** Without it, requests get no answer. */
  answer?: Answer | ((request: ApprovalRequest) => Answer | undefined);
  isAbsent?: boolean;
  dryRun?: boolean;
}

/** A configuration behind the real gate. A tool that is not built in notes that it ran. */
export function gated(places: Places, { answer, isAbsent, dryRun }: Attendance = {}) {
  const setup = configured(places);
  const { project, policy } = setup;
  const [requests, ran]: [ApprovalRequest[], string[]] = [[], []];
  const ask = (request: ApprovalRequest) =>
    new Promise<Answer>((resolve) => {
      requests.push(request);
      const given = typeof answer === "function" ? answer(request) : answer;
      if (given) resolve(given);
    });
  const { tools, use } = openGate(project, { isAbsent, ask }, { config: policy }, { dryRun });
  let count = 0;
  async function call({ tool: name, args: input, traits }: ToolCall) {
    const prepare = () => ({ apply: async () => (ran.push(name), "ok") });
    const standIn = { name, traits, description: name, schema: z.looseObject({}), prepare };
    return (await use([{ id: `${++count}.0`, tool: tools.find((each) => each.name === name) ?? standIn, input }]))[0]!;
  }
  return { ...setup, requests, ran, call };
}
