import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { rgPath } from "@vscode/ripgrep";
import fc from "fast-check";
import { scratchFolder } from "../../../scripts/project";
import type { CallRow } from "../../../src/engine/call-row";
import { Rows } from "../../../src/engine/rows";
import type { ContentPart } from "../../../src/gate/outcome";
import { reportOf } from "../../../src/present/outcome";
import { parseLink } from "../../../src/editor/conversation/links";
import { renderMarkdown } from "../../../src/editor/conversation/markdown";
import { mentionAtEnd, mentionOf } from "../../../src/editor/conversation/mentions";
import { pageMessage, type ShownCall } from "../../../src/editor/conversation/protocol";
import { shownRow } from "../../../src/editor/conversation/shown-rows";
import { WorkspaceFiles } from "../../../src/editor/conversation/workspace-files";
import { Folder } from "../../support/folder";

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
    assert.deepEqual(mentionAtEnd("see @sr"), { start: 4, query: "sr" });
    assert.deepEqual(mentionAtEnd('@"a b'), { start: 0, query: "a b" });
    for (const text of ["me@example", "@a.ts ", '@"a b"']) assert.equal(mentionAtEnd(text), undefined);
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
