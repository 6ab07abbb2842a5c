import assert from "node:assert/strict";
import path from "node:path";
import { RunFile } from "../../../src/agent/run-file";
import { earlierRuns, FORMAT_VERSION } from "../../../src/agent/saved-runs";
import { Transcript } from "../../../src/agent/transcript";
import { RunStore } from "../../../src/workspace/undo/run-store";
import { parseEntry } from "../../../src/log/entry";
import { toCsv, toJsonLines } from "../../../src/log/export";
import { choicesFile } from "../../../src/store/choices";
import { Folder } from "../../support/folder";
import { Project } from "../project";
import { JSON_TOKENS } from "./file-targets";
import { assertClear, orRefused, type Target } from "./inputs";

const project = new Project();
const store = new Folder(project.home.path(".assent"));

export const STORED_TARGETS: Record<string, Target> = {
  "log lines": {
    samples: [
      '{"format":1,"time":"2026-01-01T00:00:00.000Z","run":"r","id":"1","mode":"plan","tool":"a","subject":"b","args":{},"effects":[{"kind":"opaque","why":"c"}],"reasons":[{"action":"d","because":"e"}],"result":"allowed","granted":["f"]}',
    ],
    tokens: JSON_TOKENS,
    size: 500_000,
    run(line) {
      const entry = parseEntry(line);
      if (!entry) return;
      toCsv([entry]);
      assert.equal(toJsonLines([parseEntry(toJsonLines([entry]))!]), toJsonLines([entry]));
    },
  },
  "run lines": {
    samples: [
      `{"version":${FORMAT_VERSION},"id":"r","title":"a","at":1}\n{"type":"task","task":{"text":"a"}}\n{"type":"message","thread":"","message":{"role":"assistant","parts":[{"type":"call","id":"1","tool":"a","input":{}}]}}\n{"type":"event","event":{"type":"outcome","id":"1.0","outcome":{"status":"done","text":"b"}}}\n{"type":"answered","thread":""}\n`,
    ],
    tokens: JSON_TOKENS,
    size: 200_000,
    run(text) {
      store.write({ "runs/r.jsonl": text });
      assert.equal(typeof earlierRuns(store.root)[0]!.title, "string");
      const transcript = new Transcript(assert.fail as never, () => {});
      const file = new RunFile(store.root, "r");
      orRefused(() => file.readUnread((entry) => transcript.replay(entry)), store.path("runs/r.jsonl"));
    },
  },
  "undo lines": {
    samples: [
      '\n{"version":1,"id":"1","changes":[{"id":"a","call":"b","path":"/c","before":{"kind":"none"},"after":{"kind":"link","target":"d"}}]}\n',
    ],
    tokens: JSON_TOKENS,
    size: 200_000,
    run(text) {
      store.write({ "undo/r/journal.jsonl": text });
      const entries = orRefused(() => new RunStore(store.root, "r").entries(), store.path("undo/r/journal.jsonl"));
      for (const { path, before, after } of entries?.flatMap(({ changes }) => changes) ?? [])
        assert.ok([path, before.kind, after.kind].every((text) => typeof text === "string"));
    },
  },
  "stored choices": {
    samples: [
      '{"version":1,"grants":["edit(a)"],"accepted":["allow: b"],"declined":[],"changedScripts":["/c"],"mode":{"chosen":"plan","over":"default"}}',
    ],
    tokens: JSON_TOKENS,
    size: 50_000,
    run(text) {
      const file = choicesFile(store.root, project.root);
      store.write({ [path.relative(store.root, file.path)]: text });
      const choices = orRefused(() => file.read(), file.path);
      const { error, mode } = project.policy();
      assert.match(mode.current, /^(plan|default)$/);
      if (!choices || error) assertClear(error!);
    },
  },
};
