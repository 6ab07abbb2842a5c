import PQueue from "p-queue";
import * as z from "zod";
import { CallEnded, failure } from "../gate/outcome";
import type { ActionTool } from "../gate/tool";
import { textIn, type Model } from "../models/model";
import { MODE_NAMES, MODES, parseMode, type Mode } from "../policy/modes";
import { oneLine } from "../base/text";
import type { Agent } from "./agent";
import { converse } from "./loop";

export interface SubagentDefaults {
  readonly mode: Mode;
  readonly model?: string;
  readonly modelNamed: (name: string) => Promise<Model>;
}

const STOPPED = "The subagent was stopped midway. What its calls have done so far stands.";

const SCHEMA = z.object({
  task: z.string().min(1).describe("All that it needs to know: it sees nothing of this conversation."),
  name: z.string().optional().describe('Two or three words that the user will see, such as "find callers".'),
  permission_mode: z
    .string()
    .optional()
    .describe(`One of ${MODE_NAMES.join(", ")}. It never gets more than the user's own mode.`),
  model: z.string().optional().describe("Another model of your own provider, by its name."),
});

/** `parent.tools` must not hold this tool: a subagent starts no others. */
export function subagentTool(parent: Agent, defaults: SubagentDefaults): ActionTool<z.infer<typeof SCHEMA>> {
  const turns = new PQueue({ concurrency: 1 });
  const modeOf = (wanted: string | undefined): Mode | undefined =>
    wanted === undefined ? defaults.mode : parseMode(wanted);
  return {
    name: "subagent",
    description:
      "Hand a self-contained task to another agent and get its report. Use it for a wide search whose details you do " +
      `not need. Its mode is ${defaults.mode} (${MODES[defaults.mode].description.toLowerCase()}) unless you give another.`,
    schema: SCHEMA,
    // Each of its own calls passes the gate.
    traits: { harmless: true },
    onlyReads: ({ permission_mode: wanted }) => modeOf(wanted) === "plan",
    prepare({ task, name: given, permission_mode: wanted, model: modelName }) {
      const mode = modeOf(wanted);
      if (!mode) throw new Error(`The modes are ${MODE_NAMES.join(", ")}.`);
      const name = oneLine(given?.trim() || task.trim(), 40);
      return {
        resumable: true,
        async apply({ id: thread }) {
          const { transcript } = parent;
          let chosen: Promise<Model> | undefined;
          const model = (): Promise<Model> => (chosen ??= modelFor(modelName, parent, defaults));
          if (transcript.messagesOf(thread).length === 0)
            transcript.add({ type: "message", thread, message: { role: "user", text: task } });
          await converse({ ...parent, thread, name, model, turns, gate: parent.gate.forSubagent(name, mode) }).catch(
            (error: unknown) => {
              // A call that is merely cancelled counts as never run.
              if (parent.signal.aborted && transcript.repliesIn(thread) > 0)
                throw new CallEnded(STOPPED, failure(STOPPED));
              throw error;
            },
          );
          const last = transcript.messagesOf(thread).at(-1);
          const report = last?.role === "assistant" ? textIn(last.parts) : "";
          return report || "The subagent ended without a report.";
        },
      };
    },
  };
}

/** The model chooses among its own provider's: only the user sends code to another. */
async function modelFor(wanted: string | undefined, parent: Agent, defaults: SubagentDefaults): Promise<Model> {
  const { model, modelNamed } = defaults;
  if (wanted === undefined || wanted === model) return model ? modelNamed(model) : parent.model();
  const provider = `${(await parent.model()).name.split("/")[0]}/`;
  return modelNamed(wanted.startsWith(provider) ? wanted : provider + wanted);
}
