const LINES = [
  "git status --short && git diff --stat | tail -N",
  "sed -n 'N,200p' lib/main.js",
  "rg -n 'needleN' lib | head -20",
  "npm test -- --grep caseN 2>&1 | tail -5",
  "git add lib && git commit -m \"$(cat <<'EOF'\nFix case N\nEOF\n)\"",
  "for f in lib/*.js; do head -N $f; done",
];

/** Lines such as agents write all day, each with a number of its own. */
export const usualLine = (at: number) => LINES[at % LINES.length].replaceAll("N", String(at + 1));
