import assert from "node:assert/strict";
import { endpointOf } from "../../../src/models/endpoint";
import type { Message } from "../../../src/models/model";
import { sdkModel } from "../../../src/models/sdk";
import { DONE, useModel } from "../agent/agent";
import { ask, KEY } from "./ask";

const image = (label: number, padding = 0) => ({
  mediaType: "image/png",
  base64: `IMG${label}x${"A".repeat(padding)}`,
});
const showing = (...images: ReturnType<typeof image>[]): Message => ({ role: "user", text: "Look.", images });

describe("images that a model cannot take", function () {
  this.timeout(20_000);
  const model = useModel();
  const sent = () =>
    model.server.requests.map(({ body }) =>
      [...JSON.stringify(body).matchAll(/IMG(\d+)x/g)].map(([, at]) => Number(at)),
    );
  /** With a new model each time, as each task has. */
  async function send(messages: Message[]) {
    const { reply, notices } = ask(sdkModel(endpointOf("openai-compatible/m", model.server.url), KEY), messages);
    await reply;
    return notices.join("\n");
  }

  for (const [status, message] of [
    [400, "unknown variant `image_url`, expected `text`"],
    [400, "messages[1].content must be a string"],
    [404, "No endpoints found that support image input"],
    [413, "Request exceeds the maximum size"],
    [500, "image input is not supported - hint: you may need to provide the mmproj"],
  ] as const)
    it(`become text after "${status} ${message}", and stay so`, async () => {
      model.server.script({ error: { status, message } }, DONE, DONE);
      const messages = [showing(image(1))];
      const [first, second] = [await send(messages), await send(messages)];
      assert.ok(first.startsWith("openai-compatible/m does not see 1 image.") && first.includes(message), first);
      assert.deepEqual([sent(), second], [[[1], [], []], ""]);
      assert.match(model.sent(), /Look\.\n\[An image is left out here: the model's server does not take it/);
    });

  it("do not take earlier or later ones with them", async () => {
    model.server.script(DONE, { error: { status: 400, message: "Dimensions exceed 8000 pixels" } }, DONE, DONE);
    const messages = [1, 2, 3].map((label) => showing(image(label)));
    for (const count of [1, 2, 3]) await send(messages.slice(0, count));
    assert.deepEqual(sent(), [[1], [1, 2], [1], [1, 3]]);
  });

  it("do not take the newest with them after a restart", async () => {
    model.server.script({ error: { status: 400, message: "Could not process image" } }, DONE);
    await send([1, 2].map((label) => showing(image(label))));
    assert.deepEqual(sent(), [[1, 2], [2]]);
  });

  it("are not blamed for a refusal that stays without them", async () => {
    model.server.script(...["First.", "Second."].map((message) => ({ error: { status: 400, message } })), DONE);
    const messages = [showing(image(1))];
    await assert.rejects(send(messages), /First\./);
    assert.deepEqual([await send(messages), sent()], ["", [[1], [], [1]]]);
  });

  it("are the oldest where there are too many, and many go at once so that the cache holds", async () => {
    model.server.script(DONE, DONE, DONE);
    const messages = Array.from({ length: 22 }, (_, at) => showing(image(at)));
    const heard = [await send(messages.slice(0, 20)), await send(messages.slice(0, 21)), await send(messages)];
    assert.deepEqual(
      sent().map((labels) => [labels[0], labels.at(-1)]),
      [
        [0, 19],
        [11, 20],
        [11, 21],
      ],
    );
    assert.match(heard.join("|"), /^\|[^|]*does not see 11 images\. The oldest[^|]*\|$/);
  });

  it("are the oldest where they are too large together", async () => {
    model.server.script(DONE);
    await send([showing(...[1, 2, 3, 4].map((label) => image(label, 4_900_000)))]);
    assert.deepEqual(sent(), [[2, 3, 4]]);
  });
});
