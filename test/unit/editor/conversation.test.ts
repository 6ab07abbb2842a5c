import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { rgPath } from "@vscode/ripgrep";
import fc from "fast-check";
import { scratchFolder } from "../../../scripts/project";
import type { CallRow } from "../../../src/engine/call-row";
import { Rows } from "../../../src/engine/rows";
import type { ContentPart } from "../../../src/gate/outcome";
import { reportOf } from "../../../src/present/outcome";
import { checkedImages } from "../../../src/editor/conversation/check-images";
import { parseLink } from "../../../src/editor/conversation/links";
import { renderMarkdown } from "../../../src/editor/conversation/page/markdown";
import { isMeant, mentionAtEnd, mentionOf } from "../../../src/editor/conversation/mentions";
import { pageMessage, type ShownCall } from "../../../src/editor/conversation/protocol";
import { shownRow } from "../../../src/editor/conversation/shown-rows";
import { stretchesOf } from "../../../src/editor/conversation/stretches";
import { WorkspaceFiles } from "../../../src/editor/conversation/workspace-files";
import { Folder } from "../../support/folder";
import { PIXELS } from "../../support/images";

describe("the conversation's Markdown", () => {
  it("links to the web and to paths only", () => {
    assert.deepEqual(parseLink("https://example.com/a"), { url: "https://example.com/a" });
    for (const href of ["a%20b.ts:12", "a b.ts:12:3", "a b.ts#L12", "a b.ts#L12-L20"])
      assert.deepEqual(parseLink(href), { path: "a b.ts", line: 12 });
    assert.deepEqual(parseLink("C:%5Csrc%5Ca.ts"), { path: "C:\\src\\a.ts", line: undefined });
    const refused = ["command:a.b", "COMMAND%3Aa", "javascript:f()", "vscode://a", "data:,a", "file:///a", "//host/a"];
    for (const href of [...refused, "%5C%5Chost%5Ca", "#top"]) {
      assert.equal(parseLink(href), undefined, href);
      assert.doesNotMatch(renderMarkdown(`[a](${href}) <${href}>`), /<a/);
    }
  });

  it("shows a link's true target, and takes no file name for a site", () => {
    assert.match(renderMarkdown('[a](https://example.com "other")'), /title="https:\/\/example.com"/);
    assert.equal(renderMarkdown("main.py"), "<p>main.py</p>\n");
  });

  it("shows hidden characters in code", () => {
    assert.equal(renderMarkdown("`\u202e`\n```\n\u200b\n```").match(/&lt;U\+20(2E|0B)&gt;/g)?.length, 2);
  });

  it("colours code of a known language, which stays text", () => {
    const html = renderMarkdown('```ts\nconst a = "<b>\u202e";\n```');
    assert.match(html, /"hljs-keyword">const<.*&lt;b&gt;&lt;U\+202E&gt;/);
    for (const name of ["cobol", "constructor", "__proto__", ""])
      assert.match(renderMarkdown(`\`\`\`${name}\n<b>\n\`\`\``), /<code>&lt;b&gt;<\/code>/);
  });

  it("draws a box only at the start of a list item", () => {
    const html = renderMarkdown("- [ ] a\n- [x] b\n- c [x] d\n- [x](e.ts) f\n\n[x] g");
    assert.deepEqual(html.match(/(To do|Done)"><\/i>./g), ['To do"></i>a', 'Done"></i>b']);
  });

  it("makes no element or attribute that loads or runs anything", () => {
    const pieces = [
      "<img src=x>",
      "<script>",
      "![a](https://example.com/a)",
      "[a](",
      ")",
      '"',
      " onclick=",
      "```",
      "`",
    ];
    const text = fc.array(fc.constantFrom(...pieces, "\n", "a", "|a|\n|-:|\n", "https://example.com/"), {
      size: "large",
    });
    const tag =
      /<\/?(p|pre|code|div|span|a|button|table|thead|tbody|tr|th|td)( (class|role|tabindex|title|data-link)="[^"<>]*"| data-copy)*>/g;
    const isInert = (parts: string[]) => !renderMarkdown(parts.join("")).replace(tag, "").includes("<");
    fc.assert(fc.property(text, isInert), { seed: 1, numRuns: 300 });
  });
});

describe("a message's images", () => {
  const png = (base64: string) => ({ mediaType: "image/png", base64 });

  it("go by their bytes, and are refused where a provider would", () => {
    assert.deepEqual(checkedImages([png(PIXELS.webp)]), [{ mediaType: "image/webp", base64: PIXELS.webp }]);
    assert.throws(() => checkedImages([png(PIXELS.png), png("aGVsbG8=")]), /Attachment 2 is not an image/);
    assert.throws(() => checkedImages([png(PIXELS.gif)]), /GIF/);
    assert.throws(() => checkedImages(Array.from({ length: 9 }, () => png(PIXELS.png))), /takes 8 images/);
  });
});

describe("the conversation's rows", () => {
  const shown = (call: Partial<CallRow>) =>
    shownRow({
      id: "1",
      kind: "call",
      tool: "execute_command",
      subject: "",
      status: "done",
      output: "",
      ...call,
    }) as ShownCall;

  it("folds three plain reads or more, with the thinking between them, and nothing else", () => {
    const read = { tool: "read_file", why: "a workspace read" };
    const rows = {
      r: shown(read),
      f: shown({ ...read, status: "failed" }),
      a: shown({ ...read, why: "you approved" }),
      i: shown({ ...read, images: [{ mediaType: "image/png", base64: PIXELS.png }] }),
      t: shownRow({ id: "1", kind: "thinking", text: "Hm." }),
    };
    const sizes = (letters: string) =>
      stretchesOf([...letters].map((letter) => rows[letter as "r"])).map(({ length }) => length);
    assert.deepEqual(sizes("trtrrt"), [1, 4, 1]);
    for (const letters of ["rrfrr", "rrarr", "rrirr"]) assert.deepEqual(sizes(letters), [1, 1, 1, 1, 1]);
    assert.deepEqual([rows.r.why, rows.a.why], [undefined, "you approved"]);
  });

  it("fails a command by its exit code, and no other call", () => {
    const ended = (...content: ContentPart[]) => {
      const rows = new Rows();
      rows.add({ type: "call", id: "1", tool: "execute_command", subject: "" });
      return shownRow(
        rows.add({ type: "outcome", id: "1", outcome: reportOf({ status: "done", content }) })!,
      ) as ShownCall;
    };
    const exited = (text: string, code: number) =>
      ({ type: "output", text, ending: { kind: "exited", code } }) as const;
    const { status, exitCode, output } = ended(exited("a\r\nb", 2));
    assert.deepEqual([status, exitCode, output], ["failed", "2", "a\nb"]);
    assert.equal(ended(exited("[Exit code 2]", 0)).status, "done");
    assert.equal(ended(exited("a", 2), { type: "text", text: "Created a file.\n".repeat(1000) }).status, "failed");
    assert.equal(ended({ type: "text", text: "a\n[Exit code 2]" }).status, "done");
  });

  it("shows hidden characters in every field", () => {
    const hidden = "\u202e";
    const { tool, subject, agent, why, output } = shown({
      tool: hidden,
      subject: hidden,
      agent: hidden,
      why: hidden,
      output: hidden,
    });
    assert.deepEqual([tool, subject, agent, why, output], Array(5).fill("<U+202E>"));
  });
});

describe("the conversation's input", () => {
  it("quotes a mention where it must", () => {
    assert.deepEqual(["src/ü.ts", "a b.ts", "app/(shop)/a.ts"].map(mentionOf), [
      "@src/ü.ts",
      '@"a b.ts"',
      '@"app/(shop)/a.ts"',
    ]);
  });

  it("finds the mention under the cursor", () => {
    assert.deepEqual(mentionAtEnd("see @sr"), { start: 4, query: "sr", lines: "" });
    assert.deepEqual(mentionAtEnd('@"a b'), { start: 0, query: "a b", lines: "" });
    for (const lines of [":", ":12", ":12-", ":12-20"])
      assert.deepEqual(mentionAtEnd(`@a.ts${lines}`), { start: 0, query: "a.ts", lines });
    for (const text of ["me@example", "@a.ts ", '@"a b"']) assert.equal(mentionAtEnd(text), undefined);
  });

  it("takes a file as meant only where the query starts a part of its path", () => {
    for (const query of ["cart", "SRC/c", "src\\cart.ts"]) assert.ok(isMeant("src/cart.ts", query));
    for (const query of ["", "art", "sct"]) assert.ok(!isMeant("src/cart.ts", query));
  });

  it("lets the page run only the view's own commands", () => {
    assert.ok(pageMessage.safeParse({ type: "command", name: "stop" }).success);
    for (const message of [{ type: "command", name: "approveOnce" }, { type: "send", text: 1 }, null])
      assert.equal(pageMessage.safeParse(message).success, false);
  });

  it("completes and opens the files of every workspace folder, and no others", async () => {
    const folder = new Folder(scratchFolder());
    folder.write({
      "a/src/cart.ts": "",
      "a/.gitignore": "out\n",
      "a/out/cart.js": "",
      "b/cart.md": "",
      "c/cart.c": "",
    });
    mkdirSync(folder.path("a/deep"));
    symlinkSync(folder.path("c"), folder.path("a/deep/link"), "junction");
    const files = new WorkspaceFiles([folder.path("a"), folder.path("b")], rgPath);
    assert.deepEqual(new Set(await files.matching("cart")), new Set(["src/cart.ts", folder.path("b/cart.md")]));
    assert.equal(await files.locate("cart.md"), folder.path("b/cart.md"));
    for (const path of ["../c/cart.c", folder.path("c/cart.c"), "deep/link/cart.c", "missing"])
      assert.equal(await files.locate(path), undefined, path);
  });
});
