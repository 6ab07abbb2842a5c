import assert from "node:assert/strict";
import { Project } from "../project";

describe("a deny rule for a command", () => {
  const project = new Project();
  const stopped = {
    "npm install": ["npm i a", "npm --silent add a", "npm inst a"],
    "npm publish": ["npm pu", "npm publis"],
    "npm run ship": ["npm run-script ship"],
    "npm config set": ["npm c set a b"],
    "cargo run": ["cargo r"],
    "docker rm": ["docker container rm a", "docker container remove a"],
    "docker rmi": ["docker image rm a"],
    "docker compose down": ["docker-compose -f a.yml down"],
    regen: [
      "fd -e js -x regen",
      "npx -c 'regen all'",
      "git rebase -x 'ls && regen' main",
      "git bisect run regen",
      "git submodule foreach 'regen all'",
      "git submodule foreach --recursive regen all",
    ],
  };
  const decide = (line: string, rule: string) =>
    project.command(line, { mode: "bypass", deny: [`run(${rule} *)`] }).decision;

  for (const [rule, lines] of Object.entries(stopped)) {
    for (const line of lines) it(`${rule} stops ${line}`, () => assert.equal(decide(line, rule), "deny"));
  }

  it("leaves another command alone", () => {
    assert.equal(decide("docker image rm a", "docker rm"), "allow");
    assert.equal(decide("npm ls", "npm install"), "allow");
  });
});
