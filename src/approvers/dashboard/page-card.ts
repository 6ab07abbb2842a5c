/** Runs in the browser, and draws one card. Text enters the page only as text nodes. */
export const CARD_SCRIPT = String.raw`
const CHUNK_LINES = 200;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function listSection(heading, items) {
  if (items.length === 0) return undefined;
  const list = element("ul");
  for (const item of items) list.append(element("li", "", item));
  return element("section", "", element("h3", "", heading), list);
}

// A hunk's counts say where it ends, so a line of the file cannot pass for a file's heading.
function diffLines(diff) {
  let [before, after, number, from] = [0, 0, 0, ""];
  return diff.replace(/\n$/, "").split("\n").flatMap((text) => {
    if (text.startsWith("\\")) return { kind: "hunk", text };
    if (before > 0 || after > 0) {
      const kind = { "+": "added", "-": "removed" }[text[0]] ?? "same";
      if (kind !== "added") before--;
      if (kind !== "removed") after--;
      return { kind, text, number: kind === "removed" ? "" : number++ };
    }
    const hunk = /^@@ -\d+,(\d+) \+(\d+),(\d+) @@/.exec(text);
    if (hunk) {
      [before, number, after] = hunk.slice(1).map(Number);
      return { kind: "hunk", text };
    }
    const name = text.replace(/^(---|\+\+\+) (\/dev\/null$|[ab]\/)/, "");
    if (text.startsWith("---")) return (from = name), [];
    const moved = from === name ? name : from + " → " + name;
    return { kind: "file", text: !from ? name + " (new)" : !name ? from + " (deleted)" : moved };
  });
}

// The browser lays out only the chunks that are in sight.
function drawDiff(diff) {
  const view = element("div", "diff");
  for (const [at, { kind, text, number = "" }] of diffLines(diff).entries()) {
    if (at % CHUNK_LINES === 0) view.append(element("div", at === 0 ? "" : "chunk"));
    const line = element("div", kind, text);
    line.dataset.number = number;
    view.lastChild.append(line);
  }
  return view;
}

function drawCard(card) {
  const subject = card.subject && element("pre", "", card.subject);
  const where = "In the workspace “" + card.workspace + "”" + (card.agent ? ", asked by “" + card.agent + "”" : "");
  return [
    element("h2", "risk-" + card.risk, card.title),
    element("p", "dim", where),
    card.message && element("p", "policy", card.message),
    subject && card.hidesSubject ? element("details", "", element("summary", "", "Show the code"), subject) : subject,
    element("div", "facts", listSection("It asks because it", card.reasons), listSection("In all, it", card.effects)),
    card.always && element("p", "dim", "Approve always saves " + card.always + "."),
    card.diff && drawDiff(card.diff),
  ].filter(Boolean);
}
`;
