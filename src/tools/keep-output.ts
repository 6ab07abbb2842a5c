import * as z from "zod";
import { textContent } from "../gate/outcome";
import type { Tool } from "../gate/tool";
import { defineTool, type ToolEnvironment } from "./define";

export function keepOutput(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "keep_output",
    description:
      "Ask to bring the git-ignored output of contained commands, such as a build, from the sandbox into the workspace. " +
      "Later contained commands see it anyway, so use this only when the user or another tool needs the files.",
    schema: z.object({}),
    traits: { harmless: true, asksItself: true },
    prepare: () => ({
      onlyBringsOutput: true,
      apply: () => Promise.reject(new Error("Output leaves the sandbox only through a review.")),
      async contain(permit) {
        const kept = await environment.sandbox!.open().layers.keepOutput(permit.id);
        return { ...kept, content: kept.changed.length === 0 ? textContent("The sandbox holds no output.") : [] };
      },
    }),
  });
}
