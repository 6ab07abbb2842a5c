import assert from "node:assert/strict";
import { once } from "node:events";
import { npmPackage } from "../network/packages";
import { COMPANY, useServers } from "../network/servers";
import { Cli, DONE, runs } from "./cli";

describe("the built command's proxy", function () {
  this.timeout(60_000);
  const [cli, serve] = [new Cli(), useServers()];

  async function toldAfter(script: string, ...options: string[]) {
    cli.project.write({ "tool.sh": script });
    cli.model.script(runs("sh tool.sh"), DONE);
    const { code, stderr } = await cli.run("run", "go", "--mode", "draft", ...options);
    assert.equal(code, 0, stderr);
    return JSON.stringify(cli.model.requests.at(-1));
  }

  it("installs from the user's registry, and says what else would have asked", async () => {
    const registry = await serve({ secure: true, authorization: "Bearer of-the-user" });
    Object.assign(registry.pages, npmPackage(`${registry.url}/`, "twice"));
    cli.configure("", {
      "company.crt": COMPANY.certificate,
      ".npmrc": `registry=${registry.url}\n//${registry.host}/:_authToken=of-the-user\ncafile=~/company.crt\n`,
      ".yarnrc.yml": "nodeLinker: pnp\n",
      ".config/uv/uv.toml": "offline = true\n",
      ".m2/settings.xml": "<settings/>",
    });
    const script = `npm install --no-save --prefix /tmp twice; curl -s -d x ${registry.url}/twice`;
    const told = await toldAfter(script, "--allow", "@packages");
    assert.match(told, new RegExp(`added 1 package.*It would be allowed by send\\(${registry.host}\\)`));
  });

  it("keeps a program from the dashboard, also where a rule names its port", async () => {
    const free = await serve();
    free.close();
    await once(free.server, "close");
    cli.variables = { APPROVAL_HTTP_LISTEN: `127.0.0.1:${free.port}` };
    cli.configure("approval:\n  backend: http\n");
    const script = `for skip in localhost ''; do curl -s -o /dev/null -w '<%{http_code}>' --noproxy "$skip" ${free.url}/; done`;
    assert.match(await toldAfter(script, "--allow", `send(${free.host})`), /<000><403>.*Denied/);
  });
});
