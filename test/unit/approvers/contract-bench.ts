import assert from "node:assert/strict";
import { setMaxListeners } from "node:events";
import { Backends } from "../../../src/approvers/backends";
import { Run } from "../../../src/engine/run";
import type { Approver } from "../../../src/gate/approver";
import { eventually } from "../../support/eventually";
import { openGate } from "../gate/open-gate";
import { Project } from "../project";

/** One request, as the service holds it. */
export interface Shown {
  /** Whatever the driver knows it by, such as its message's id. */
  readonly id: string;
  /** All that a person can read of it, attachments too, with the service's escaping undone. */
  readonly text: string;
}

/** The first three hit the next attempt to post a request, once. An outage fails every call from then on. */
export type Fault = "429" | "5xx" | "drop" | "outage";

type Soon<T> = T | Promise<T>;

/** A backend's local server, and the people who use it. */
export interface Driver {
  /** Tokens, and what points the client at the local server. */
  readonly variables: Record<string, string>;
  /** For `approval.approvers`. */
  readonly approvers: readonly string[];
  /** Every request so far, ended ones too. */
  shown(): Soon<readonly Shown[]>;
  /** Answers reach the backend in the order given. One to an ended request must not throw. */
  answer(
    shown: Shown,
    choice: "once" | "always" | "reject",
    how?: { feedback?: string; stranger?: boolean },
  ): Promise<void>;
  /** Sends, as an approver, replies that are near an approval and are none. */
  garble(shown: Shown): Promise<void>;
  /** What it now says of how the request ended. Undefined while it can still be answered. */
  ending(shown: Shown): Soon<string | undefined>;
  fail(fault: Fault): Soon<void>;
  /** Hears what the user is told at the front end, such as a link. */
  told?(text: string): void;
  /** The limits that the client broke and the mentions that it let through. Must be empty after each test. */
  readonly violations: readonly string[];
  close(): Soon<void>;
}

/** The real configuration, backends, log and gate of a run with nobody at it. */
export function openBackend(
  approval: Record<string, unknown>,
  variables: Record<string, string>,
  told?: (text: string) => void,
) {
  const project = new Project();
  project.home.write({ ".assent/config.yaml": `approval: ${JSON.stringify(approval)}\n` });
  const live = project.policy([project.root], { surface: "daemon", environment: variables });
  assert.equal(live.error, undefined);
  const backends = new Backends(live, {
    model: () => assert.fail("No model is needed."),
    notify: (message, link) => told?.(`${message} ${link ?? ""}`),
  });
  const warnings: string[] = [];
  const nobody: Approver = { isAbsent: true, ask: () => assert.fail(), warn: (message) => warnings.push(message) };
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const parts = { config: live, backends, storeFolder: project.home.path(".assent/journal") };
  const context = new Run("run", live).gateContext(parts, nobody, stop.signal);
  const { call } = openGate(project, nobody, { config: live }, context);
  const write = (path: string, content = "new\n") => call("write_file", { path, content });
  const close = () => (stop.abort(), backends.close());
  return { project, live, backends, warnings, stop, call, write, close };
}

/** Gives each test of the enclosing `describe` a new driver. `open` starts a run that asks through it. */
export function useBackend<D extends Driver>(backend: string, start: () => Promise<D>) {
  let driver: D;
  const runs: ReturnType<typeof openBackend>[] = [];
  beforeEach(async () => (driver = await start()));
  afterEach(async () => {
    await Promise.all(runs.splice(0).map((run) => run.close()));
    await driver.close();
    assert.deepEqual(driver.violations, []);
  });
  return {
    get driver() {
      return driver;
    },
    open(approval: Record<string, unknown> = {}, variables: Record<string, string> = {}) {
      const settings = { backend, approvers: driver.approvers, ...approval };
      runs.push(openBackend(settings, { ...driver.variables, ...variables }, (text) => driver.told?.(text)));
      return runs.at(-1)!;
    },
    /** Waits for a request that holds this text. */
    shown: (text: string, other?: Shown): Promise<Shown> =>
      eventually(async () => {
        const found = (await driver.shown()).find((each) => each.text.includes(text) && each.id !== other?.id);
        return found ?? assert.fail(`No request shows ${text}. ${runs.flatMap((run) => run.warnings).join(" ")}`);
      }, 15_000),
  };
}
