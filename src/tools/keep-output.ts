import * as z from "zod";
import type { Tool } from "../gate/tool";
import { defineTool } from "./define";

export function keepOutput(): Tool {
  return defineTool({
    name: "keep_output",
    description:
      "Ask to bring the git-ignored output of contained commands, such as a build, from the sandbox into the workspace. " +
      "You see it anyway, so use this only when the user or a command outside the sandbox needs the files.",
    schema: z.object({}),
    traits: { harmless: true, asksItself: true },
    prepare: () => ({
      onlyBringsOutput: true,
      apply: ({ place }) =>
        Promise.resolve(place?.draft.holdsAll ? "The draft's review offers its git-ignored output." : ""),
    }),
  });
}
