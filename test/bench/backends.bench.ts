import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { numberedLines } from "../support/calls";
import { openBackend, type Driver } from "../unit/approvers/contract-bench";
import { DashboardDriver } from "../unit/approvers/dashboard-driver";
import { DiscordServer } from "../unit/approvers/discord-server";
import { SlackServer } from "../unit/approvers/slack-server";
import { TelegramServer } from "../unit/approvers/telegram-server";
import { WebhookServer } from "../unit/approvers/webhook-server";
import { counted, sampled, timed, type Figure, type Measurement } from "./measurement";

const SERVERS: Record<string, () => Promise<Driver>> = {
  slack: () => new SlackServer().start(),
  telegram: () => new TelegramServer().start(),
  discord: () => new DiscordServer().start(),
  webhook: WebhookServer.start,
  http: DashboardDriver.start,
};
const LINES = [20, 20_000];
const [RUNS, LOOK_MS] = [5, 5];

/** From a call that writes a file to its outcome, with an approver who answers as soon as the request shows. */
async function roundTrip(backend: string, lines: number): Promise<Figure> {
  const driver = await SERVERS[backend]();
  const { write, close } = openBackend({ backend, approvers: driver.approvers }, driver.variables, (text) =>
    driver.told?.(text),
  );
  const content = numberedLines(lines);
  const approved = async (file: string) => {
    let hasEnded = false;
    const outcome = write(file, content).finally(() => (hasEnded = true));
    let shown;
    while (!hasEnded && !(shown = (await driver.shown()).find(({ text }) => text.includes(file))))
      await setTimeout(LOOK_MS);
    if (shown) await driver.answer(shown, "once");
    assert.equal((await outcome).status, "done");
  };
  try {
    const samples = await sampled(RUNS, (run) => timed(() => approved(`file${run}.ts`)));
    return { name: `Approve through ${backend}, ${counted(lines, "lines")}`, unit: "ms", samples };
  } finally {
    await close();
    await driver.close();
  }
}

export const measure: Measurement = async () => {
  const figures: Figure[] = [];
  for (const backend of Object.keys(SERVERS)) for (const lines of LINES) figures.push(await roundTrip(backend, lines));
  return figures;
};
