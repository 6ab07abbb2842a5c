/** The answers sit in a bar of fixed size at the bottom, which nothing that arrives can move. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f5f6f8; --line: #d5d9e0; --text: #1c2128; --dim: #57606c; --accent: #0b5fcc;
  --on-accent: #fff; --green: #17692f; --red: #b4232c; --amber: #8a5a00; --added: #dff7e4; --removed: #ffe7e6;
  --mono: 13px/20px ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #14171c; --panel: #1c2027; --line: #363c46; --text: #e4e8ee; --dim: #9ba5b2; --accent: #6cb0ff;
    --on-accent: #0b1420; --green: #6fd58a; --red: #ff8f8a; --amber: #e6b450; --added: #16331f; --removed: #421d20;
  }
}
* { box-sizing: border-box; min-width: 0; }
[hidden], #notice:empty, .row > :empty { display: none; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
body {
  display: grid; grid-template: "top top" auto "notice notice" auto "queue main" minmax(0, 1fr) / 320px 1fr;
  height: 100dvh; margin: 0; background: var(--page); color: var(--text); font: 15px/1.45 system-ui, sans-serif;
}
header { grid-area: top; display: flex; gap: 10px; align-items: center; padding: 6px 16px; border-bottom: 1px solid var(--line); }
h1 { margin: 0; font-size: 18px; }
#count { flex: 1; color: var(--dim); white-space: nowrap; }
#notice { grid-area: notice; margin: 0; padding: 10px 16px; background: var(--removed); }
button, input {
  min-height: 44px; padding: 0 14px; border: 1px solid var(--line); border-radius: 8px;
  background: var(--page); color: inherit; font: inherit;
}
input { font-size: 16px; }
button:enabled { cursor: pointer; }
button:enabled:hover { border-color: var(--accent); }
button:disabled, input:disabled { opacity: 0.45; }
kbd { margin-left: 4px; padding: 0 5px; border: 1px solid var(--line); border-radius: 4px; color: var(--dim); font: var(--mono); }
#toggle { display: none; }
.dim, .empty { color: var(--dim); }
.empty { margin-top: 20vh; text-align: center; }
.Approved { color: var(--green); }
.Rejected { color: var(--red); }

nav { grid-area: queue; overflow: auto; padding: 0 12px 12px; border-right: 1px solid var(--line); background: var(--panel); }
nav h2, h3 { margin: 16px 0 6px; color: var(--dim); font-size: 13px; font-weight: 600; }
nav div:empty::after { content: "None"; color: var(--dim); font-size: 13px; }
.row { display: grid; grid-template-columns: 1fr auto; gap: 2px 8px; width: 100%; margin-bottom: 6px; padding: 8px 10px; font-size: 13px; text-align: left; }
.row > * { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.row code, .row span { grid-column: 1 / -1; }
.row[aria-current="true"] { border-color: var(--accent); box-shadow: inset 3px 0 var(--accent); }

main { grid-area: main; display: flex; flex-direction: column; }
article { flex: 1; overflow: auto; padding: 16px 20px; overflow-wrap: anywhere; }
article:focus-visible { outline: 0; box-shadow: inset 3px 0 var(--accent); }
article h2 { margin: 0; font-size: 19px; }
article h2::before { content: "● "; color: var(--dim); }
article .risk-medium::before { color: var(--amber); }
article .risk-high::before, article .risk-critical::before { color: var(--red); }
article h2 + p { margin-top: 2px; }
.policy { padding-left: 12px; border-left: 3px solid var(--amber); white-space: pre-wrap; }
.facts { display: grid; grid-template-columns: repeat(auto-fit, minmax(260px, 1fr)); column-gap: 20px; }
.facts h3 { margin: 8px 0 2px; }
ul { margin: 0; padding-left: 20px; }
summary { padding: 10px 0; cursor: pointer; }
code, pre, .diff { font: var(--mono); tab-size: 4; }
pre, .diff { margin: 12px 0; border: 1px solid var(--line); border-radius: 8px; white-space: pre-wrap; }
pre { padding: 10px 12px; background: var(--panel); }
.diff { overflow: hidden; }
.chunk { content-visibility: auto; contain-intrinsic-size: auto 4000px; }
[data-number] { position: relative; padding: 0 8px 0 8ch; text-indent: -1ch; }
[data-number]::before { content: attr(data-number); position: absolute; left: 0; width: 6ch; color: var(--dim); text-align: right; }
.added { background: var(--added); }
.removed { background: var(--removed); }
.hunk { color: var(--dim); }
.diff .file { padding: 6px 12px; background: var(--panel); font-weight: 700; text-indent: 0; }

footer { padding: 8px 20px 14px; border-top: 1px solid var(--line); background: var(--panel); }
#state { height: 22px; margin: 0 0 8px; overflow: hidden; font-size: 14px; text-overflow: ellipsis; white-space: nowrap; }
fieldset { display: grid; grid-template-columns: 1fr repeat(3, auto); gap: 8px; margin: 0; padding: 0; border: 0; }
#deny { color: var(--red); }
#approve { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }

@media (max-width: 860px) {
  body { grid-template: "top" auto "notice" auto "main" minmax(0, 1fr) / 1fr; }
  nav { display: none; grid-area: main; border: 0; }
  .listing nav, #toggle { display: block; }
  .listing main, kbd { display: none; }
  .listing #toggle { border-color: var(--accent); }
  article, footer { padding-inline: 12px; }
  fieldset { grid-template-columns: repeat(3, auto); }
  fieldset button { padding: 0 4px; font-size: 14px; white-space: nowrap; }
  input { grid-column: 1 / -1; }
  [data-number] { padding-left: 2ch; }
  [data-number]::before { display: none; }
}
`;
