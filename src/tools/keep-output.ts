import * as z from "zod";
import type { Tool } from "../gate/tool";
import { defineTool } from "./define";
import type { ToolEnvironment } from "./environment";
import { sandboxOf } from "./shell/contained";

export function keepOutput(environment: ToolEnvironment): Tool {
  return defineTool({
    name: "keep_output",
    description:
      "Ask to bring the git-ignored output of contained commands, such as a build, from the sandbox into the workspace. " +
      "Later contained commands see it anyway, so use this only when the user or another tool needs the files.",
    schema: z.object({}),
    traits: { harmless: true, asksItself: true },
    prepare: () => ({
      isOnlyRehearsed: true,
      apply: () => Promise.reject(new Error("Output leaves the sandbox only through a review.")),
      async rehearse(permit) {
        const kept = await sandboxOf(environment).layers.keepOutput(permit.id);
        return { ...kept, text: kept.changed.length === 0 ? "The sandbox holds no output." : "" };
      },
    }),
  });
}
