import { spawn } from "node:child_process";
import { once } from "node:events";

const TIMEOUT_SECONDS = 60;

const COMMON_OPTIONS = [
  "--no-config",
  "--hidden",
  "--no-require-git",
  "--no-messages",
  "--no-ignore-messages",
  "--color=never",
  "--path-separator=/",
  "--glob=!.git",
];

export interface Search {
  readonly ripgrep: string;
  /** How to start it in `folder` of a draft. */
  readonly inDraft?: { readonly words: readonly string[]; readonly startsIn: string };
  readonly folder: string;
  /** `./` or `./name`: never an option, and the start of each path that ripgrep prints. */
  readonly operand: string;
  readonly signal: AbortSignal;
  /** Lines for the end of the result, on what was left out. */
  readonly notes: Set<string>;
}

/** Ripgrep's output, line by line. Leaving the loop ends the process. */
export async function* ripgrepLines(search: Search, options: readonly string[], ending = "\n"): AsyncGenerator<string> {
  const [program, ...words] = search.inDraft?.words ?? [search.ripgrep];
  const child = spawn(program!, [...words, ...COMMON_OPTIONS, ...options, "--", search.operand], {
    cwd: search.inDraft?.startsIn ?? search.folder,
    stdio: ["ignore", "pipe", "pipe"],
    signal: search.signal,
    windowsHide: true,
  });
  const timer = setTimeout(() => child.kill(), TIMEOUT_SECONDS * 1000);
  const closed = once(child, "close");
  // It is awaited below, but may fail before that.
  closed.catch(() => undefined);
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (complaint = (complaint + text).slice(0, 2000)));
  try {
    let partial = "";
    for await (const chunk of child.stdout.setEncoding("utf8") as AsyncIterable<string>) {
      const lines = (partial + chunk).split(ending);
      partial = lines.pop() ?? "";
      yield* lines;
    }
    await closed;
  } finally {
    clearTimeout(timer);
    child.kill();
  }
  if (child.signalCode) throw new Error(`The search did not finish in ${TIMEOUT_SECONDS} s. Give a narrower path.`);
  if (child.exitCode !== 0 && complaint) throw new Error(complaint.trim());
  if (child.exitCode !== 2) return;
  // Status 2 in silence only means that some file could not be opened.
  search.notes.add("[Some files or folders could not be opened.]");
}
