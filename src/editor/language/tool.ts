import * as z from "zod/mini";
import type { ActionTool } from "../../gate/tool";
import type { Documents } from "../../workspace/documents";

const schema = z.object({
  find: z.enum(["definition", "references", "file_symbols", "workspace_symbols"]),
  path: z.string().check(z.describe("The file. For workspace_symbols, any file of the language.")),
  symbol: z.optional(z.string().check(z.describe("Its name. Not for file_symbols."))),
  line: z.optional(z.int().check(z.minimum(1), z.describe("The line of path that has the name."))),
});

export type Query = z.infer<typeof schema>;

export function languageTool(documents: Documents): ActionTool<Query> {
  return {
    name: "find_symbol",
    description:
      "Ask the editor's language servers, which are more exact than grep. Leaves out files that you may not read unasked.",
    schema,
    // This has it judged by the real files, which the servers see, even where the run works in a draft.
    actsAs: ({ path }) => ({ tool: "read_file", args: { path } }),
    prepare(query) {
      if (query.find !== "file_symbols" && !query.symbol?.trim()) throw new Error(`${query.find} needs a symbol.`);
      return { apply: async (permit) => (await import("./answer")).answer(query, permit, documents) };
    },
  };
}
