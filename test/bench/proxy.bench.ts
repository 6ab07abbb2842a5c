import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { repository } from "../unit/drafts/drafting";
import { npmPackage } from "../unit/network/packages";
import { COMPANY, serve } from "../unit/network/servers";
import { median, timed, type Measurement } from "./measurement";
import { SteeredRun } from "./steered";

const RUNS = 5;
const PACKAGES = 300;
/** About as many files and bytes as a usual package has. */
const FILES = Object.fromEntries(
  Array.from({ length: 20 }, (_, at) => [
    `package/lib/f${at}.js`,
    Array.from({ length: 200 }, (_, line) => `exports.v${line} = ${Math.sin(at * 200 + line)};\n`).join(""),
  ]),
);
/** Each run has an empty cache, and no node_modules to delete first. */
const CLEAR = "rm -rf node_modules .npm-cache";
/** So npm opens tunnels, as it does to a registry that is not on this machine. */
const AS_REMOTE = "NO_PROXY= no_proxy=";
const INSTALL = "npm ci --cache .npm-cache --no-audit --no-fund --no-update-notifier";

export const measure: Measurement = async () => {
  const registry = await serve({ secure: true });
  const names = Array.from({ length: PACKAGES }, (_, at) => `p${at}`);
  for (const name of names) Object.assign(registry.pages, npmPackage(`${registry.url}/`, name, {}, FILES));
  const manifest = { dependencies: Object.fromEntries(names.map((name) => [name, "1.0.0"])) };
  const project = repository({
    "package.json": JSON.stringify(manifest),
    ".gitignore": ".env\nnode_modules/\n.npm-cache/\n",
  });
  project.home.write({
    "company.crt": COMPANY.certificate,
    ".npmrc": `registry=${registry.url}\ncafile=~/company.crt\n`,
  });
  const env = { PATH: process.env.PATH, HOME: project.home.root, NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };
  const outside = async (line: string) =>
    (await promisify(execFile)("bash", ["-c", line], { cwd: project.root, env })).stdout;
  await outside("npm install --package-lock-only --no-audit --no-update-notifier");

  const [ours, theirs]: [number[], number[]] = [[], []];
  const sample = (run: (line: string) => Promise<string>) =>
    timed(async () => assert.match(await run(INSTALL), new RegExp(`added ${PACKAGES} packages`)));
  for (let run = 0; run < RUNS; run++) {
    const draft = new SteeredRun(project, { defaultMode: "draft", allow: ["@packages"] });
    await draft.run("node -e 0");
    ours.push(await sample((line) => draft.run(`${AS_REMOTE} ${line}`)).finally(() => draft.dispose()));
    theirs.push(await sample(outside));
    await outside(CLEAR);
  }
  registry.close();
  return [
    {
      name: `npm ci of ${PACKAGES} packages in a draft, through the proxy`,
      unit: "ms",
      samples: ours,
      target: median(theirs) * 1.2,
    },
    { name: "The same outside", unit: "ms", samples: theirs },
  ];
};
