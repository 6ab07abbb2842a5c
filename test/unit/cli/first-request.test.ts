import assert from "node:assert/strict";
import { MAX_FIRST_REQUEST, sentIn } from "../../support/sent";
import { Cli, DONE, writes } from "./cli";

describe("what assent run sends to the model", () => {
  const cli = new Cli();

  it("starts within its limit, and only adds to that", async () => {
    cli.model.script(writes("a.txt"), writes("b.txt"), DONE);
    assert.equal((await cli.run("run", "Do the task.", "--mode", "accept_edits")).code, 0);
    const { requests } = cli.model;
    const { first, uncached } = sentIn(requests);
    assert.ok(first <= MAX_FIRST_REQUEST, `It has ${first} characters.`);
    assert.equal(uncached, sentIn(requests.slice(-1)).all);
    assert.doesNotMatch(JSON.stringify(requests[0]!.body.tools), /\$schema|9007199254740991/);
  });
});
