import * as z from "zod/mini";

export const querySchema = z.object({
  find: z.enum(["definition", "references", "file_symbols", "workspace_symbols"]),
  path: z.string().check(z.describe("The file. For workspace_symbols, any file of the language.")),
  symbol: z.optional(z.string().check(z.describe("Its name. Not for file_symbols."))),
  line: z.optional(z.int().check(z.minimum(1), z.describe("The line of path that has the name."))),
});

export type Query = z.infer<typeof querySchema>;
