import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { ROOT } from "../../scripts/project";

const anchorsIn = (page: string) =>
  [...readFileSync(page, "utf8").matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

describe("the docs", () => {
  it("link only to files and headings that exist", () => {
    const docs = readdirSync(path.join(ROOT, "docs"), { recursive: true, encoding: "utf8" });
    const pages = ["README.md", ...docs.filter((file) => file.endsWith(".md")).map((file) => `docs/${file}`)];
    const broken = pages.flatMap((page) =>
      [...readFileSync(path.join(ROOT, page), "utf8").matchAll(/\]\((?!\w+:)([^)\s#]*)#?([^)\s]*)\)/g)]
        .filter(([, file, anchor]) => {
          const target = file ? path.join(ROOT, path.dirname(page), file) : path.join(ROOT, page);
          return !existsSync(target) || (anchor !== "" && !anchorsIn(target).includes(anchor));
        })
        .map(([link]) => `${page}: ${link}`),
    );
    assert.deepEqual(broken, []);
  });
});
