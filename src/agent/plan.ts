import * as z from "zod";
import { sameLines } from "../workspace/line-endings";
import type { Gate } from "../gate/gate";
import { textContent, type ToolResult } from "../gate/outcome";
import type { ActionTool } from "../gate/tool";
import { MODES } from "../policy/modes";

export function planTool(gate: Gate): ActionTool<{ plan: string }> {
  return {
    name: "present_plan",
    description:
      "In plan mode, end your investigation with this. The user reads the plan, may edit it, and approves it or asks " +
      "for changes. Only their approval ends plan mode.",
    schema: z.object({
      plan: z
        .string()
        .min(1)
        .describe("Markdown: the goal, the steps with their files, and how you will check the result."),
    }),
    traits: { harmless: true, asksItself: true },
    prepare: ({ plan: proposed }) => ({
      resumable: true,
      async apply({ id }) {
        if (gate.mode !== "plan") throw new Error("This is not plan mode. Go on with the task.");
        const { answer, plan } = await gate.questions.reviewPlan(id, proposed);
        const edits = sameLines(plan, proposed) ? "" : `\n\nThe user edited the plan. It now reads:\n${plan}`;
        const mode = `The mode is now ${MODES[gate.mode].label}.`;
        if (!answer)
          return `The user left plan mode without answering. ${mode} Ask before you carry out the plan.${edits}`;
        const feedback = answer.choice === "reject" ? answer.feedback : undefined;
        const refused = (text: string): ToolResult => ({
          status: "rejected",
          content: textContent(text),
          basis: { kind: "planRejected", by: answer.by, feedback },
        });
        if (answer.unseen) return refused("Nobody is there to approve the plan. End with the plan as your answer.");
        if (answer.choice === "once") {
          return {
            content: textContent(`The user approved the plan. ${mode} Carry it out.${edits}`),
            basis: { kind: "planApproved", by: answer.by, plan },
          };
        }
        const next = feedback
          ? `They said: ${feedback}\nRevise it, and present it again.`
          : "Ask what they want changed.";
        return refused(`The user did not approve the plan, so keep planning. ${next}${edits}`);
      },
    }),
  };
}
