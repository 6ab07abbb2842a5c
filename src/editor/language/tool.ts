import type { ActionTool } from "../../gate/tool";
import type { Documents } from "../../workspace/documents";
import { querySchema, type Query } from "./query";

export function languageTool(documents: Documents): ActionTool<Query> {
  return {
    name: "find_symbol",
    description:
      "Ask the editor's language servers, which are more exact than grep. Leaves out files that you may not read unasked.",
    schema: querySchema,
    // This has it judged by the real files, which the servers see, even where the run works in a draft.
    actsAs: ({ path }) => ({ tool: "read_file", args: { path } }),
    prepare(query) {
      if (query.find !== "file_symbols" && !query.symbol?.trim()) throw new Error(`${query.find} needs a symbol.`);
      return { apply: async (permit) => (await import("./answer")).answer(query, permit, documents) };
    },
  };
}
