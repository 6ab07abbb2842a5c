import type { Call } from "./call";
import type { Power, ProgramSpec } from "./program-spec";

export type Program = ProgramSpec<Call>;

/** Programs by name; `"gawk awk"` gives two names. */
export type Table = Readonly<Record<string, Program & { readonly power: Power }>>;
