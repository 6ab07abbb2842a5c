import type { VNode } from "preact";
import type { Card } from "../../card";

const CHUNK_LINES = 200;
const KINDS: Readonly<Record<string, string>> = { "+": "added", "-": "removed" };

interface DiffLine {
  readonly kind: string;
  readonly text: string;
  readonly number?: number;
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
function Diff({ diff }: { diff: string }): VNode {
  const lines = [...diffLines(diff)].map(({ kind, text, number = "" }) => (
    <div class={kind} data-number={number}>
      {text}
    </div>
  ));
  const chunks = Array.from({ length: Math.ceil(lines.length / CHUNK_LINES) }, (_, at) => (
    <div class={at === 0 ? "" : "chunk"}>{lines.slice(at * CHUNK_LINES, (at + 1) * CHUNK_LINES)}</div>
  ));
  return <div class="diff">{chunks}</div>;
}

function Facts({ heading, items }: { heading: string; items: readonly string[] }): VNode | null {
  const list = items.map((item) => <li>{item}</li>);
  return list.length === 0 ? null : (
    <section>
      <h3>{heading}</h3>
      <ul>{list}</ul>
    </section>
  );
}

export function CardView({ card }: { card: Card }): VNode {
  const code = card.subject && (
    <>
      <pre>{card.code?.map(({ text, isMarked }) => (isMarked ? <mark>{text}</mark> : text)) ?? card.subject}</pre>
      {card.output && <pre aria-label="Output">{`It printed:\n${card.output}`}</pre>}
    </>
  );
  return (
    <>
      <h2>{card.title}</h2>
      <p class="dim">{`In the workspace “${card.workspace}”${card.agent ? `, asked by “${card.agent}”` : ""} (run ${card.run})`}</p>
      {card.message && <p class="policy">{card.message}</p>}
      {card.draft && <p>{card.draft.guide}</p>}
      <div class="facts">
        {card.draft?.sections.map(([heading, items]) => (
          <Facts heading={heading} items={items} />
        ))}
      </div>
      {code && card.hidesSubject ? (
        <details>
          <summary>Show the code</summary>
          {code}
        </details>
      ) : (
        code
      )}
      <ul class="consequences">
        {card.consequences.map(({ level, text }) => (
          <li class={level}>{text}</li>
        ))}
      </ul>
      <div class="facts">
        <Facts heading="It asks because it" items={card.reasons} />
        <Facts heading="In all, it" items={card.effects} />
      </div>
      {card.alwaysText && <p>{card.alwaysText}</p>}
      {card.kind === "call" && !card.draft && <p class="dim">{`Tool: ${card.tool}, ${card.risk} risk`}</p>}
      {card.diff && <Diff diff={card.diff} />}
    </>
  );
}
