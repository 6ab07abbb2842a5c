import * as z from "zod";
import type { Tool } from "../../gate/tool";
import { defineTool } from "../define";
import type { ToolEnvironment } from "../environment";

const schema = z.object({ id: z.string().describe("The job's id, as execute_command gave it.") });

export function commandOutput(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "command_output",
    description: "Get what a background job has printed since you last looked, and whether it still runs.",
    schema,
    traits: { harmless: true },
    prepare: ({ id }) => ({ apply: () => Promise.resolve(environment.jobs.get(id).report()) }),
  });
}

export function killProcess(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "kill_process",
    description: "End a background job of this conversation, with all that it started. It ends no other process.",
    schema,
    prepare({ id }) {
      const job = environment.jobs.get(id);
      return { apply: () => job.kill().then(() => job.report()) };
    },
  });
}
