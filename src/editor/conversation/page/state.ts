import type { HostMessage, ShownRow, Status } from "../protocol";

const MAX_SPOKEN = 600;

type Update = Extract<HostMessage, { type: "update" }>;

export interface State {
  readonly rows: ReadonlyMap<string, ShownRow>;
  readonly status?: Status;
  /** For a screen reader. */
  readonly announcement: string;
  /** How often all rows were replaced. */
  readonly resets: number;
}

export const NOTHING: State = { rows: new Map(), announcement: "", resets: 0 };

export function updated(state: State, update: Update): State {
  const rows = new Map(update.reset ? [] : state.rows);
  for (const row of update.rows) rows.set(row.id, row);
  const announcement = newsOf(state.status, update, rows) ?? (update.reset ? "" : state.announcement);
  return { rows, status: update.status, announcement, resets: state.resets + Number(update.reset) };
}

/** Only a new request or question and a run's start and end are spoken. */
function newsOf(before: Status | undefined, update: Update, rows: State["rows"]): string | undefined {
  const { requests, state } = update.status;
  const request = requests.find(({ id }) => !before?.requests.some((known) => known.id === id));
  if (request) return `Assent waits for your answer. ${request.spoken}`;
  if (state === "running") {
    return before?.state !== "running" || requests.length < before.requests.length ? "Assent is working." : undefined;
  }
  const question = rows.get(update.status.question ?? "");
  if (question?.kind === "question") {
    const choices = question.choices.length > 0 ? ` Choices: ${question.choices.join("; ")}` : "";
    return `Assent asks: ${question.text.slice(0, MAX_SPOKEN)}${choices}`;
  }
  const end = update.rows.at(-1);
  if (end?.kind !== "end") return undefined;
  if (end.status === "failed") return `The run failed. ${end.error ?? ""}`;
  if (end.status !== "done") return "The run stopped.";
  const reply = [...rows.values()].at(-2);
  return `Assent is done. ${reply?.kind === "text" ? reply.text.slice(0, MAX_SPOKEN) : ""}`;
}
