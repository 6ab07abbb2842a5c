import type { Card } from "../../card";
import { element, present } from "./dom";

const CHUNK_LINES = 200;
const KINDS: Readonly<Record<string, string>> = { "+": "added", "-": "removed" };

interface DiffLine {
  readonly kind: string;
  readonly text: string;
  readonly number?: number;
}

function listSection(heading: string, items: readonly string[]): HTMLElement | undefined {
  if (items.length === 0) return undefined;
  const list = element("ul");
  for (const item of items) list.append(element("li", "", item));
  return element("section", "", element("h3", "", heading), list);
}

/** A hunk's counts say where it ends, so a line of the file cannot pass for a file's heading. */
function* diffLines(diff: string): Generator<DiffLine> {
  let [before, after, number, from] = [0, 0, 0, ""];
  for (const text of diff.replace(/\n$/, "").split("\n")) {
    const hunk = /^@@ -\d+,(\d+) \+(\d+),(\d+) @@/.exec(text);
    if (text.startsWith("\\")) yield { kind: "hunk", text };
    else if (before > 0 || after > 0) {
      const kind = KINDS[text.charAt(0)] ?? "same";
      if (kind !== "added") before--;
      if (kind !== "removed") after--;
      yield { kind, text, number: kind === "removed" ? undefined : number++ };
    } else if (hunk) {
      [before, number, after] = [Number(hunk[1]), Number(hunk[2]), Number(hunk[3])];
      yield { kind: "hunk", text };
    } else {
      const name = text.replace(/^(---|\+\+\+) (\/dev\/null$|[ab]\/)/, "");
      if (text.startsWith("---")) from = name;
      else yield { kind: "file", text: fileHeading(from, name) };
    }
  }
}

function fileHeading(from: string, to: string): string {
  if (!from) return `${to} (new)`;
  if (!to) return `${from} (deleted)`;
  return from === to ? to : `${from} → ${to}`;
}

/** The browser lays out only the chunks that are in sight. */
function drawDiff(diff: string): HTMLElement {
  const view = element("div", "diff");
  for (const [at, { kind, text, number = "" }] of [...diffLines(diff)].entries()) {
    if (at % CHUNK_LINES === 0) view.append(element("div", at === 0 ? "" : "chunk"));
    const line = element("div", kind, text);
    line.dataset.number = String(number);
    view.lastElementChild!.append(line);
  }
  return view;
}

export function drawCard(card: Card): (Node | string)[] {
  const subject = card.subject && element("pre", "", card.subject);
  const where = `In the workspace “${card.workspace}”${card.agent ? `, asked by “${card.agent}”` : ""}`;
  return present([
    element("h2", `risk-${card.risk}`, card.title),
    element("p", "dim", where),
    card.message && element("p", "policy", card.message),
    subject && card.hidesSubject ? element("details", "", element("summary", "", "Show the code"), subject) : subject,
    element("div", "facts", listSection("It asks because it", card.reasons), listSection("In all, it", card.effects)),
    card.always && element("p", "dim", `Approve always saves ${card.always}.`),
    card.diff && drawDiff(card.diff),
  ]);
}
