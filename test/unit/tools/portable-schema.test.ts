import assert from "node:assert/strict";
import { endpointOf } from "../../../src/models/endpoint";
import { PROVIDER_NAMES } from "../../../src/models/providers";
import { sdkModel } from "../../../src/models/sdk";
import { portableSchema } from "../../../src/tools/mcp/portable-schema";
import { useModel } from "../agent/agent";

const ODD = {
  $defs: { node: { type: "object", properties: { next: { $ref: "#/$defs/node" } } } },
  allOf: [{ properties: { tree: { $ref: "#/$defs/node" } }, required: ["tree"] }],
  oneOf: [
    { properties: { kind: { const: "a" }, enum: { enum: [1, "auto"] } }, required: ["enum"] },
    { properties: { kind: { const: "b" }, same: { $ref: "#/allOf/0/properties/tree" } } },
  ],
};

describe("an MCP tool's schema", () => {
  const model = useModel();

  it("loses its references, mixed enums and choices at the top", () => {
    const tree = { type: "object", properties: { next: { type: "object" } } };
    const kind = { anyOf: [{ const: "a" }, { const: "b" }] };
    assert.deepEqual(portableSchema(ODD), {
      type: "object",
      properties: { tree, kind, enum: { description: 'One of [1,"auto"].' }, same: tree },
      required: ["tree"],
    });
  });

  it("gives every array its items", () => {
    const list = { type: "array", items: { $ref: "#/properties/list" } };
    assert.doesNotMatch(JSON.stringify(portableSchema({ properties: { list } })), /\{"type":"array"\}/);
  });

  it("loses true and false as schemas", () => {
    const any = { description: "Any value." };
    const list = (items: unknown) => ({ type: "array", items });
    const given = {
      a: true,
      b: false,
      c: list(true),
      d: list(false),
      e: { anyOf: [false, true] },
      f: { $ref: "#/$defs/f" },
    };
    assert.deepEqual(portableSchema({ $defs: { f: true }, properties: given, additionalProperties: false }), {
      type: "object",
      properties: { a: any, c: list(any), d: list(any), e: { anyOf: [any] }, f: any },
      additionalProperties: false,
    });
  });

  it("gives items to an array that may be null", () => {
    assert.match(JSON.stringify(portableSchema({ properties: { list: { type: ["array", "null"] } } })), /"items"/);
  });

  it("is refused where its references multiply", () => {
    const level = (at: number) => ({ anyOf: [0, 1].map(() => ({ $ref: `#/$defs/${at + 1}` })) });
    const $defs = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [at, level(at)]));
    assert.throws(() => portableSchema({ $defs, properties: { a: { $ref: "#/$defs/0" } } }), /too large/);
  });

  for (const provider of PROVIDER_NAMES)
    it(`passes the client of ${provider}`, async () => {
      model.server.script({ text: "Done." });
      const tools = [{ name: "odd", description: "Odd.", parameters: portableSchema(ODD) }];
      const quiet = { signal: new AbortController().signal, onText() {}, onNotice() {} };
      const request = { system: "Be brief.", messages: [{ role: "user", text: "Go." }], tools, ...quiet } as const;
      await sdkModel(endpointOf(`${provider}/gpt-5`, model.server.url), "dummy").respond(request);
      assert.match(JSON.stringify(model.server.requests[0]!.body.tools), /"same".*"next"/);
    });
});
