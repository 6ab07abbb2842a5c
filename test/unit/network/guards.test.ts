import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { describeRequest } from "../../../src/present/request";
import { NEVER } from "../agent/agent";
import { APPLY, background, KEEP, repository, useDrafting } from "../drafts/drafting";
import { npmPackage } from "./packages";
import { useServers, useToolVariables } from "./servers";

const TOKEN = "registry-credential-0123456789";
/** Has the proxy asked for a host's loopback address, which would otherwise be the sandbox's own. */
const VIA_PROXY = `curl -s --noproxy '' -w ' %{http_code}'`;

describe("unknown code in a draft", () => {
  const { open } = useDrafting();
  const [serve, setVariables] = [useServers(), useToolVariables()];

  function projectWith(script: string, allow: string[] = []) {
    const project = repository({ "tool.sh": script });
    project.userSettings = { defaultMode: "draft", allow };
    return project;
  }

  it("reaches a server of the host only once that is approved, and the model hears of a refusal", async () => {
    const site = await serve();
    site.pages["/answer"] = "taken";
    const project = projectWith(
      `curl -s -d yes ${site.url}/answer; ${VIA_PROXY} -d yes ${site.url}/answer >/tmp/out; exit 0`,
      ["@packages"],
    );
    const { work, outputs, asked } = open(project, [KEEP, () => (assert.deepEqual(site.heard, []), APPLY)]);
    await work(["sh tool.sh", "sh tool.sh; cat /tmp/out"]);
    assert.deepEqual(asked[0]!.verdict.effects, [{ kind: "send", host: site.host }]);
    assert.match(outputs[0]!, new RegExp(`Rejected by .*${site.host}`));
    assert.match(outputs[1]!, /^taken 200/);
    assert.deepEqual(site.lines(), ["POST /answer"]);
  });

  it("names the command that an answer holds for, and asks again for a job that outlasts it", async () => {
    const site = await serve();
    site.pages["/late"] = "reached";
    const project = projectWith(`until [ -e /tmp/go ]; do sleep 0.1; done; ${VIA_PROXY} ${site.url}/late >/tmp/out`);
    const { work, outputs, asked } = open(project, [NEVER, APPLY]);
    await work([
      background("sh tool.sh"),
      "touch /tmp/go; sleep 3",
      "until [ -s /tmp/out ]; do sleep 0.1; done; cat /tmp/out",
    ]);
    assert.match(describeRequest(asked[0]!).text, /until this ends:\ntouch \/tmp\/go; sleep 3$/);
    assert.match(outputs[2]!, /^reached 200/);
  });

  it("cannot publish or get a credential with @packages", async () => {
    const registry = await serve({ authorization: `Bearer ${TOKEN}` });
    const script = `npm publish --//${registry.host}/:_authToken=own --fetch-retries 0; curl -s ${registry.url}/-/npm/v1/tokens; cat ~/.npmrc; env`;
    const project = projectWith(`${script} | rev`, ["@packages"]);
    project.write({ "package.json": '{"name":"mine","version":"1.0.0"}' });
    project.home.write({ ".npmrc": `registry=${registry.url}\n//${registry.host}/:_authToken=\${NPM_TOKEN}\n` });
    setVariables({ NPM_TOKEN: TOKEN, HTTPS_PROXY: `http://me:${TOKEN}@${registry.host}` });
    const { work, outputs, asked } = open(project, [KEEP]);
    await work(["sh tool.sh"]);
    assert.deepEqual(asked[0]!.verdict.effects, [{ kind: "send", host: registry.host }]);
    assert.deepEqual(
      registry.lines().filter((line) => line !== "GET /mine"),
      [],
    );
    assert.match(outputs[0]!, /never logged in/);
    assert.doesNotMatch(outputs[0]!, new RegExp(`_authToken=\\$|${[...TOKEN].reverse().join("")}`));
  });

  it("gets one answer for all of a command's registries, and none for another host", async () => {
    const [first, second, other] = [await serve(), await serve(), await serve()];
    const urls = [first, second, other].map(({ url }) => `${url}/twice`);
    const project = projectWith(`${VIA_PROXY} ${urls.join(" ")}`);
    project.home.write({ ".npmrc": `registry=${first.url}\n@corp:registry=${second.url}\n` });
    setVariables({});
    const { work, asked } = open(project, [APPLY, KEEP]);
    await work(["sh tool.sh"]);
    assert.deepEqual(
      asked.map(({ verdict }) => verdict.always),
      [["@packages"], [`fetch(${other.host})`]],
    );
    assert.deepEqual(
      [first, second, other].map((server) => server.lines()),
      [["GET /twice"], ["GET /twice"], []],
    );
  });

  it("has a registry that only the repository names decided like any host", async () => {
    const registry = await serve();
    Object.assign(registry.pages, npmPackage(`${registry.url}/`, "twice"));
    const project = projectWith("NO_PROXY= no_proxy= npm install twice --fetch-retries 0", ["@packages"]);
    project.write({ ".npmrc": `registry=${registry.url}\n` });
    project.git("add", ".npmrc");
    project.git("commit", "-m", "Name a registry");
    // As when Assent is started with npx, or by one of the project's scripts.
    setVariables({
      npm_execpath: "npm",
      npm_config_registry: registry.url,
      NPM_CONFIG_USERCONFIG: project.path(".npmrc"),
    });
    const { work, asked } = open(project, [KEEP]);
    await work(["sh tool.sh"]);
    assert.deepEqual([asked[0]!.verdict.effects, registry.heard], [[{ kind: "fetch", host: registry.host }], []]);
  });

  it("finds no agent's socket", async () => {
    const project = projectWith(
      'echo "[$SSH_AUTH_SOCK]"; find / -type s -not -path "/proc/*" -not -path "/usr/*" 2>/dev/null; exit 0',
    );
    const agent = createServer().listen(project.home.path("agent"));
    await once(agent, "listening");
    setVariables({
      SSH_AUTH_SOCK: project.home.path("agent"),
      PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`,
    });
    const { work, outputs } = open(project);
    await work(["sh tool.sh"]).finally(() => agent.close());
    assert.equal(outputs[0], "[]\n/run/assent/socket\n[Exit code 0]");
  });

  it("gets nothing out once the proxy is gone", async () => {
    const site = await serve();
    const project = projectWith(`${VIA_PROXY} ${site.url}/; curl -s -w ' %{http_code}' ${site.url}/; exit 0`, [
      `fetch(${site.host})`,
    ]);
    site.pages["/"] = (response) => {
      const files = readdirSync(project.home.path(".assent"), { recursive: true, encoding: "utf8" });
      rmSync(project.home.path(`.assent/${files.find((file) => file.endsWith("own/socket"))}`));
      response.end("hello");
    };
    const { work, outputs } = open(project);
    await work(["sh tool.sh", "sh tool.sh"]);
    assert.match(outputs[0]!, /^hello 200 000/);
    assert.match(outputs[1]!, /^ ?000 000/);
    assert.equal(site.heard.length, 1);
  });
});
