import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { Folder } from "../support/folder";
import { MAX_FIRST_REQUEST, sentIn } from "../support/sent";
import { execute, project, useAgent } from "./assent";

const find = (find: string, path: string, symbol?: string, line?: number) => ({
  tool: "find_symbol",
  input: { find, path: `shop/${path}`, symbol, line },
});
const withoutNotes = (text: string) => text.split("\n").filter((line) => !line.startsWith("["));
const usesTotal = (name: string) => `import { total } from "./total";\nexport const ${name} = total([4711]);\n`;

describe("find_symbol, with the built-in TypeScript server", () => {
  const agent = useAgent();
  const outside = () => new Folder(path.join(project().root, "..", "beside-shop"));
  const rules = (values: object) => project().write({ ".vscode/settings.json": JSON.stringify(values) });

  before(() => {
    outside().write({ "far.ts": "export const hushFar = 4711;\n" });
    project().write({
      "shop/tsconfig.json": '{ "compilerOptions": { "types": [] }, "include": ["*.ts", ".env.ts"] }',
      "shop/total.ts": "export function total(prices: number[]) {\n  return prices.length;\n}\n",
      "shop/cart.ts":
        'import { total } from "./total";\nexport class Cart {\n  subtotal = total([1]);\n}\nexport const sum = new Cart().subtotal;\n',
      "shop/order.ts": 'import * as all from "./total";\nall.total([2]);\n',
      "shop/far.ts": 'import * as far from "../../beside-shop/far";\nfar.hushFar;\n',
      "shop/.env.ts": usesTotal("hushSecret"),
      "shop/denied.ts": usesTotal("hushDenied"),
    });
    symlinkSync(".env.ts", project().path("shop/link.ts"));
  });
  beforeEach(() => rules({ "assent.deny": ["read(shop/denied.ts)"] }));
  after(() => [project().path("shop"), outside().root].forEach((folder) => rmSync(folder, { recursive: true })));

  it("finds references in files that are not open, at its first call", async () => {
    const [told] = await agent.run(find("references", "total.ts", "total"));
    assert.deepEqual(withoutNotes(told!).sort(), [
      'shop/cart.ts:1:import { total } from "./total";',
      "shop/cart.ts:3:subtotal = total([1]);",
      "shop/order.ts:2:all.total([2]);",
      "shop/total.ts:1:export function total(prices: number[]) {",
    ]);
  });

  it("finds a definition by a whole name on a line, and the symbols of a file and of the workspace", async () => {
    const definition = "shop/total.ts:1:export function total(prices: number[]) {";
    const told = await agent.run(
      find("definition", "cart.ts", "total", 3),
      find("definition", "order.ts", "all.total", 2),
      find("file_symbols", "cart.ts"),
      find("workspace_symbols", "total.ts", "Cart"),
    );
    assert.deepEqual(told.slice(0, 2), [definition, definition]);
    assert.match(told[2]!, /^2:class Cart\n3: {2}property subtotal\n5:\w+ sum$/);
    assert.equal(told[3], "shop/cart.ts:2:class Cart");
  });

  it("tells nothing of a file that is secret, denied or outside", async () => {
    const told = await agent.run(
      find("workspace_symbols", "total.ts", "noSuchName"),
      find("workspace_symbols", "total.ts", "hush"),
      find("definition", "far.ts", "hushFar", 2),
      find("file_symbols", "denied.ts"),
    );
    assert.match(told[0]!, /^Nothing was found/);
    assert.deepEqual(told.slice(1, 3), [told[0], told[0]]);
    assert.match(told[3]!, /denied/i);
    assert.doesNotMatch(told[3]!, /hush/);
    const found = await execute<{ name: string }[]>("vscode.executeWorkspaceSymbolProvider", "hush");
    assert.deepEqual([...new Set(found.map(({ name }) => name))].sort(), ["hushDenied", "hushFar", "hushSecret"]);
  });

  it("says what is wrong with a query", async () => {
    const told = await agent.run(
      find("definition", "cart.ts", "total", 4),
      find("definition", "cart.ts", "t(.*"),
      find("references", "cart.ts"),
      find("file_symbols", "missing.ts"),
    );
    assert.match(told[0]!, /Line 4 does not have the name total\. The nearest that do: 3, 1\./);
    assert.match(told[1]!, /does not have the name t\(\.\*/);
    assert.match(told[2]!, /references needs a symbol/);
    assert.match(told[3]!, /missing\.ts does not exist/);
  });

  it("leaves the first request within its limit", async () => {
    await agent.run();
    const { first } = sentIn(agent.model.requests);
    assert.match(JSON.stringify(agent.model.requests[0]!.body.tools), /find_symbol.*any file of the language/);
    assert.ok(first <= MAX_FIRST_REQUEST, `It has ${first} characters.`);
  });
});
