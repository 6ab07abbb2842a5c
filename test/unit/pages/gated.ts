import { rgPath } from "@vscode/ripgrep";
import { z } from "zod";
import { Journal } from "../../../src/workspace/journal";
import { utf8Documents as documents } from "../../../src/workspace/utf8-documents";
import { RunPolicy } from "../../../src/config/run-policy";
import type { Answer, ApprovalRequest } from "../../../src/gate/approver";
import { Gate } from "../../../src/gate/gate";
import type { Tool } from "../../../src/gate/tool";
import type { ToolCall } from "../../../src/policy/effects";
import { builtInTools } from "../../../src/tools/built-in";
import { configured, type Places } from "../config/configured";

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
  const [roots, { signal }] = [[project.root], new AbortController()];
  const gate = new Gate({
    run: "run",
    policy: new RunPolicy(policy),
    approver: { isAbsent, ask },
    ledger: { waiting() {}, starting() {} },
    journal: new Journal({ folder: project.home.path(".assent/journal"), run: "run", roots, documents }),
    signal,
    documents,
    dryRun,
  });
  const builtIn = builtInTools({ roots, home: project.home.root, documents, ripgrep: rgPath, lifetime: signal });
  let count = 0;
  async function call({ tool: name, args: input, traits }: ToolCall) {
    const id = `${++count}.0`;
    const tool: Tool = builtIn.find((each) => each.name === name) ?? {
      name,
      traits,
      description: name,
      schema: z.looseObject({}),
      prepare: () => ({ apply: async () => (ran.push(name), "ok") }),
    };
    if ("stage" in tool) return (await gate.passChanges([{ id, tool, input }]))[0]!;
    return gate.pass({ id, tool, input }, () => undefined);
  }
  return { ...setup, requests, ran, call };
}
