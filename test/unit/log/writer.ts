import { once } from "node:events";
import { createChecker } from "../../../src/check/checker";
import { LiveConfig } from "../../../src/config/live-config";
import { saveGrants } from "../../../src/config/save-grants";
import { DecisionLog } from "../../../src/log";
import { read } from "../../support/calls";
import { decided } from "../../support/decided";

// One of several processes that log, and save grants, at the same time.
void (async () => {
  const [name, root, home] = process.argv.slice(2) as [string, string, string];
  const store = `${home}/.assent`;
  const policy = new LiveConfig({ roots: [root], home, store, settings: { layers: () => [] } });
  const call = decided(createChecker({ roots: [root], home }), read("README.md"));
  const limits = { bytes: 10_000, files: 1000 };
  process.send!("ready");
  await once(process, "message");
  for (const [folder, count] of [
    ["plain", 500],
    ["strict", 40],
  ] as const) {
    const log = new DecisionLog(`${store}/${folder}`, { strict: folder === "strict", limits });
    for (let at = 0; at < count; at++) log.record({ ...call, id: `${name} ${at}` });
  }
  for (let at = 0; at < 5; at++) {
    await saveGrants(policy, [
      { rule: `run(${name} shared ${at})`, scope: "workspace", root },
      { rule: `run(${name} own ${at})`, scope: "personal" },
    ]);
  }
  process.disconnect();
})();
