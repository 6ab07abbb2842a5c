import assert from "node:assert/strict";
import { onlyPrints } from "../../../src/shell/programs/text/awk-script";
import { scanSed } from "../../../src/shell/programs/text/sed-script";

describe("a sed script", () => {
  for (const script of ["s|a/w x|e|2g", "s/[/]/w/", "\\,e,I!d", "y/ew/we/", "1i\\\nw x", "0~2{n;q 1}", "# w x\n$="]) {
    it(`opens nothing: ${JSON.stringify(script)}`, () => assert.deepEqual(scanSed(script), { reads: [], writes: [] }));
  }

  it("names a file up to the end of the line", () => {
    assert.deepEqual(scanSed("1a b\\\\\nw c;p\n/d/R e }"), { reads: ["e }"], writes: ["c;p"] });
  });

  for (const script of ["e", "s/a/b/ge", "s/a/b/ w x", "p;1e x", ":a;a\\\nw x", "s/[]/[.a.]]/p/w x/", "s/a/b", "v"]) {
    it(`is not understood: ${JSON.stringify(script)}`, () => assert.equal(scanSed(script), undefined));
  }
});

describe("an awk program", () => {
  for (const script of [
    "$1 > 2 || /x|y/",
    "{ print $1; if ($2 > 1) n++ }",
    "{ print $1\n big = $2 > 1 }",
    '{ filesystem = $1 / 2; printf("%d|\\"", filesystem > 1) } # > x',
    '{ gsub(/[<>]/, "@") }',
  ]) {
    it(`only prints: ${JSON.stringify(script)}`, () => assert.equal(onlyPrints(script), true));
  }

  for (const script of [
    '{ printf("a") >> "x" }',
    '{ print a &&\n b > "x" }',
    '{ print > "/dev/stderr" "x" }',
    '{ if (1) /"/; print > "x"; /"/ }',
    '{ a = 1system("x") }',
    '{ print |& "x" }',
    'BEGIN { ARGV[1] = "x" }',
    '{ f = "sys" "tem"; @f("x") }',
    `$1 > 1 && /${"[^a]".repeat(200)}`,
  ]) {
    it(`may do more: ${JSON.stringify(script.slice(0, 50))}`, () => assert.equal(onlyPrints(script), false));
  }
});
