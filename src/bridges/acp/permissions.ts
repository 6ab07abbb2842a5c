import path from "node:path";
import { setImmediate } from "node:timers/promises";
import type { RequestPermissionOutcome, RequestPermissionRequest } from "@agentclientprotocol/sdk";
import type { FileChange } from "../../workspace/change-set";
import { isBelow } from "../../base/files";
import { followLinks } from "../../workspace/file-state";
import { sameLines } from "../../workspace/line-endings";
import { isNotebookPath } from "../../workspace/notebook";
import { checkUnchanged } from "../../workspace/staleness";
import { isEdited } from "../../gate/reviewer-edits";
import type { Operation } from "../../gate/action";
import { CANCELLED, failed, outcomeOf, rejected, textContent, type Outcome, type ToolResult } from "../../gate/outcome";
import { oneLine } from "../../base/text";
import { atMost } from "../../base/waiting";
import type { Effect } from "../../policy/effects";
import { lookAt } from "../proposals";
import { Approval, type ApprovedWrite } from "./approvals";
import { callFor, inWorkspace, reduce, type Reduced } from "./reduce";
import { diffsOf, inputOf, textIn, textOf } from "./reports";
import type { Turn } from "./turn";
import type { TrackedCall } from "./turn-log";

const LATE_INPUT_MS = 3000;

/** Answers an agent's permission requests, and only ever with "once", so that grants stay Assent's. */
export class Permissions {
  /** Of the calls that are running. */
  readonly approvals = new Set<Approval>();

  constructor(private readonly turn: Turn) {}

  /** `answer` is called as soon as the agent may go ahead. This ends only when the call has. */
  async decide(
    { toolCall, options }: RequestPermissionRequest,
    answer: (outcome: RequestPermissionOutcome) => void,
  ): Promise<void> {
    const { log, signal } = this.turn;
    const choose = (wanted: string): void => {
      const optionId = options.find(({ kind }) => kind === wanted)?.optionId;
      answer(optionId === undefined || signal.aborted ? { outcome: "cancelled" } : { outcome: "selected", optionId });
    };
    // Updates that were sent before the request are handled by then.
    await setImmediate();
    const call = log.track(toolCall, true);
    // A second request for one call ends the wait for the first.
    call.onEnd?.({ status: "done", content: [] });
    const ending = new Promise<Outcome>((resolve) => (call.onEnd = resolve));
    const { onEnd } = call;
    const goAhead = (): Promise<ToolResult> => {
      choose("allow_once");
      return ending;
    };
    let outcome: Outcome;
    try {
      if (!options.some(({ kind }) => kind === "allow_once"))
        throw new Error("The agent offered no way to allow this only once.");
      outcome = await (call.report.kind === "switch_mode" ? this.switchMode(call, goAhead) : this.pass(call, goAhead));
    } catch (error) {
      outcome = failed(error, { signal });
    }
    if (outcome.endsRun) this.turn.fail(outcome);
    choose("reject_once");
    if (call.onEnd !== onEnd) return;
    call.isOver = true;
    log.show(call);
    log.finish(call.id, outcome);
  }

  private async pass(call: TrackedCall, goAhead: () => Promise<ToolResult>): Promise<Outcome> {
    const { gate, log, profile } = this.turn;
    const { disk } = this.turn.files;
    if (profile.reportsLate && !call.hasStarted)
      await atMost(LATE_INPUT_MS, new Promise<void>((resolve) => (call.onStart = resolve)));
    const isInDoubt = profile.reportsLate && !call.hasStarted;
    const staged = await this.delegated(call);
    const reduced: Reduced = staged
      ? { calls: staged.stage.changes.files.map(callFor), files: staged.stage.changes.files }
      : reduce(call.report, profile, this.turn.files, isInDoubt);
    const { calls, files, originals = [] } = reduced;
    const changes = files && { files };
    log.show(call, calls[0]);
    // An agent may have us write a change, though that is not certain enough to let the reviewer edit it.
    const writes = staged ? [staged] : await this.stageAll(call.id, files ?? []);
    const operation: Operation = {
      changes,
      // What it then wants of the host is decided when it happens.
      isCommand: disk !== undefined && calls[0]!.tool === "execute_command",
      verify(edits) {
        if (call.isOver) throw new Error("The agent did not wait for the answer.");
        if (staged ? [...edits.values()].includes(null) : isEdited(changes, edits))
          throw new Error("This agent takes a change only whole and unedited, so nothing was written.");
        for (const original of originals) checkUnchanged(original, disk && lookAt(original.path, disk));
      },
      apply: (permit) => {
        const approval = new Approval(gate.workspace, calls, permit, writes);
        this.approvals.add(approval);
        const going = permit.place ? permit.withAccess(permit.place.draft.access, goAhead) : goAhead();
        return going.finally(() => this.approvals.delete(approval));
      },
    };
    const outcome = await gate.passAsOne(call.id, calls, () => operation);
    const { basis } = outcome;
    // An answer has no room for a reason.
    if (basis?.kind === "rejected" && basis.by === undefined && basis.feedback) this.turn.followUp(basis.feedback);
    return outcome;
  }

  /** The edit, where it is certain that the agent has us write it. */
  private async delegated({ id, report }: TrackedCall): Promise<ApprovedWrite | undefined> {
    const { profile, gate, files } = this.turn;
    const [diff, ...others] = diffsOf(report);
    if (profile.writes !== "delegated" || report.kind !== "edit" || !diff || others.length > 0) return undefined;
    const file = inWorkspace(diff.path, files);
    const [root, own] = [files.root, path.join(gate.workspace.home, `.${profile.name}`)];
    const isOurs = isBelow(file, root) && isBelow(followLinks(file), followLinks(root)) && !isBelow(file, own);
    if (!isOurs) return undefined;
    const { effects } = gate.verdictOn({ tool: "write_file", args: { path: file } });
    return this.stage(id, file, diff.newText, effects);
  }

  private async stageAll(id: string, files: readonly FileChange[]): Promise<ApprovedWrite[]> {
    const results = await Promise.allSettled(files.map(({ path, after = "" }) => this.stage(id, path, after)));
    return results.flatMap((result, at) =>
      // The reviewer saw the saved text, and not an editor's.
      result.status === "fulfilled" && sameLines(result.value.stage.changes.files[0]?.before, files[at]!.before)
        ? result.value
        : [],
    );
  }

  /** In a draft, it opens no real file but those of `effects`. */
  private async stage(id: string, file: string, text: string, effects?: readonly Effect[]): Promise<ApprovedWrite> {
    checkNoNotebook(file);
    const { workspace, secrets } = this.turn.gate;
    const stage = workspace.stage(secrets.restore, effects);
    await stage.attempt(id, () => stage.write(file, text));
    return { path: file, text, stage };
  }

  /** No rule or mode answers this. Whatever mode the agent then enters, it is put back into one that asks. */
  private async switchMode(call: TrackedCall, goAhead: () => Promise<ToolResult>): Promise<Outcome> {
    const { gate, log, signal } = this.turn;
    const proposed = textIn(inputOf(call.report), "plan") ?? (textOf(call.report) || call.report.title || "");
    log.show(call, { tool: "present_plan", args: { plan: proposed } });
    const action = `wants to switch its mode: ${oneLine(call.report.title ?? "", 100)}`;
    const { answer, plan } =
      gate.mode === "plan"
        ? await gate.questions.reviewPlan(call.id, proposed)
        : { answer: await gate.questions.askToContinue(call.id, action), plan: proposed };
    // Approving it into Draft mode has ended this process, and one in the sandbox takes over.
    if (signal.aborted && gate.mode === "draft" && answer?.choice === "once" && answer.mode === "draft") {
      this.turn.followUp(`I approved this plan. Carry it out:\n\n${plan}`);
      return outcomeOf(plan, { kind: "planApproved", by: answer.by });
    }
    if (signal.aborted) return CANCELLED;
    if (answer?.choice === "reject" && answer.feedback && !answer.unseen) this.turn.followUp(answer.feedback);
    if (!answer || answer.unseen || answer.choice === "reject") return rejected(answer ?? {});
    if (sameLines(plan, proposed)) return outcomeOf(await goAhead(), { kind: "planApproved", by: answer.by });
    this.turn.followUp(`I edited the plan. Carry out this one:\n\n${plan}`);
    return { status: "rejected", basis: { kind: "planEdited" }, content: textContent(plan) };
  }
}

/** A stage takes a notebook as cells, and an agent sends its JSON. */
export function checkNoNotebook(file: string): void {
  if (isNotebookPath(file)) throw new Error("Assent does not write notebooks for another agent.");
}
