import { isComputed } from "../../policy/words";
import type { Call } from "../call";
import type { Tool } from "./group";
import { eitherDash } from "./toolchain/checks";

/** The client takes some other names for an address or a script. */
const DATABASE = /^[^:]*\.(db3?|sqlite3?)$/i;
const LISTING = /^\.(tables|schema|indexes)( \w+)?$/;
/** These reach files or settings with no call, and even a string can name one. */
const BUILT_IN_TABLE = /fsdir|zipfile|pragma_|sqlite_db/i;
const BEFORE_PARENTHESIS =
  /^([,(=<>*+/|-]|select|from|where|and|or|not|in|on|exists|count|sum|avg|min|max|length|substr|lower|upper|round|coalesce|date|datetime|json_extract)$/i;

function isPlainSelect(query: string): boolean {
  const code = query.replace(/'[^']*'/g, "?").trim();
  if (!/^select\s[\w\s,.*=<>!()+%|/?-]*;?$/i.test(code) || /--|\/\*/.test(code)) return false;
  const tokens = code.match(/\w+|\S/g)!;
  const callsOnlyListed = tokens.every((token, at) => token !== "(" || BEFORE_PARENTHESIS.test(tokens[at - 1]!));
  return callsOnlyListed && !BUILT_IN_TABLE.test(query);
}

function readsOrRuns(call: Call): void {
  const [file = "", query = "", ...further] = call.operands;
  if (further.length > 0 || call.words.some(isComputed) || call.parsed.options.some(({ role }) => role !== "flags"))
    return;
  if (!DATABASE.test(file) || !(LISTING.test(query) || isPlainSelect(query))) return;
  // It would make a missing database, and roll back one that has a journal.
  const database = call.locate(file);
  if (!database?.stats?.isFile() || call.locate(`${database.real}-journal`)?.stats) return;
  call.power = "known";
  call.use("reads", file);
}

/** Any other query is code, and can start a shell. */
export const SQLITE: Tool = {
  power: "exact",
  prints: "--version -version",
  flags: eitherDash(
    "-readonly -safe -batch -bail -header -noheader -box -column -csv -json -line -list -markdown -table",
  ),
  refine: readsOrRuns,
  examples: { "sqlite3 missing.db 'select 1'": "exact", "sqlite3 --version": "nothing" },
};
