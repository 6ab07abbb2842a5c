import assert from "node:assert/strict";
import { MAX_IMAGE_BYTES } from "../../../src/base/images";
import { useTools } from "../../../src/tools/use-tools";
import type { Files } from "../../support/folder";
import { pixel, PIXELS } from "../../support/images";
import { toolbox } from "./toolbox";

function pngOf(width: number, height: number, length?: number) {
  const bytes = Buffer.concat([pixel("png")], length);
  bytes.writeUInt32BE(width, 16);
  bytes.writeUInt32BE(height, 20);
  return bytes;
}

function reading(files: Files, settings = {}) {
  const box = toolbox(files, settings);
  const tool = box.tools.find(({ name }) => name === "read_file")!;
  return {
    ...box,
    read: async (path: string) => (await useTools(box.gate, [{ id: path, tool, input: { path } }]))[0]!,
  };
}

describe("read_file of an image", () => {
  for (const format of ["png", "jpeg", "webp"] as const) {
    it(`gives a ${format} file by its bytes, whatever its name`, async () => {
      const { content } = await reading({ "shot.gif": pixel(format) }).read("shot.gif");
      assert.deepEqual(content, [
        { type: "text", text: `[${format.toUpperCase()} image of 1 × 1 px.]` },
        { type: "image", mediaType: `image/${format}`, base64: PIXELS[format] },
      ]);
    });
  }

  it("gives one that is just within the limits", async () => {
    const { content } = await reading({ "a.png": pngOf(8000, 8000, MAX_IMAGE_BYTES) }).read("a.png");
    assert.equal(content[1]!.type, "image");
  });

  it("says why a provider would refuse one", async () => {
    const heavy = pngOf(1, 1, MAX_IMAGE_BYTES + 1);
    const { failed } = reading({ "a.png": pixel("gif"), wide: pngOf(8001, 1), tall: pngOf(1, 8001), heavy });
    assert.match(await failed("read_file", { path: "a.png" }), /\(GIF image of 1 × 1 px, 42 bytes\)\. Convert a copy/);
    for (const path of ["wide", "tall"]) assert.match(await failed("read_file", { path }), /A side may have 8000 px/);
    assert.match(await failed("read_file", { path: "heavy" }), /3750001 bytes\)\. An image may have 3750000 bytes/);
  });

  it("takes no other file for an image", async () => {
    const svg = '<svg width="1" height="1"/>';
    const files = { "a.svg": svg, "text.png": "GIF89a is a format", cut: pixel("png").subarray(0, 18) };
    const { done, failed } = reading({ ...files, zeros: Buffer.alloc(64, "\0\0\0\0\0\0\x01\x01") });
    assert.equal(await done("read_file", { path: "a.svg" }), `1\t${svg}`);
    assert.equal(await done("read_file", { path: "text.png" }), "1\tGIF89a is a format");
    for (const path of ["cut", "zeros"]) assert.match(await failed("read_file", { path }), /is not text\. Binary file/);
  });

  it("obeys the read rules", async () => {
    const rules = { "assent.deny": ["read(no.png)"], "assent.ask": ["read(maybe.png)"] };
    const { read, asked } = reading({ "no.png": pixel("png"), "maybe.png": pixel("png") }, rules);
    const { status, content } = await read("no.png");
    assert.deepEqual([status, content, asked.length], ["denied", [], 0]);
    assert.deepEqual([(await read("maybe.png")).status, asked.length], ["done", 1]);
  });
});
