import * as vscode from "vscode";
import type { Project } from "../engine/project";
import type { ApprovalRequest } from "../gate/approver";
import { runsUnknownCode } from "../policy/effects";
import { sandboxText } from "../present/sandbox";
import { registerCommands } from "./commands";
import { offer, showError, showInfo, showWarning } from "./messages";
import type { Review } from "./review/review";
import type { Waiting } from "./review/waiting";
import { HAS_TOUR } from "./tour";

const OFFERED = "containOffered";
const TURN_ON = "Use contain";
const MEANING = "Unknown code then runs in a sandbox unasked, and you review only what it changed.";

/** The command that says whether the sandbox works here, and the one offer of `contain`. */
export function sandboxSupport(context: vscode.ExtensionContext, project: Project, review: Review): vscode.Disposable {
  const offerOnce = async (waiting: Waiting): Promise<void> => {
    const { request } = waiting;
    // The tour explains one prompt at a time, and goes on to show what Approve always does.
    if (HAS_TOUR) return;
    if (context.globalState.get(OFFERED) || project.config.get("sandbox") !== "preview" || !isSpared(request)) return;
    void context.globalState.update(OFFERED, true);
    const message = `Assent can contain commands like this one. ${MEANING}`;
    if (await waiting.track(vscode.window.showInformationMessage(message, TURN_ON))) await turnOn();
  };
  return vscode.Disposable.from(
    review.onWillAsk((waiting) => offerOnce(waiting).catch(showError)),
    registerCommands({
      async checkSandbox() {
        const probe = await project.probeSandbox(true);
        if (probe.backEnd === "none") return showWarning(sandboxText(probe));
        const setting = project.config.get("sandbox");
        const state = `${sandboxText(probe)} assent.sandbox is “${setting}”.`;
        if (setting === "contain") showInfo(state);
        else offer(`${state} You can set it to “contain”. ${MEANING}`, TURN_ON, turnOn);
      },
    }),
  );
}

function turnOn(): Thenable<void> {
  return vscode.workspace.getConfiguration("assent").update("sandbox", "contain", vscode.ConfigurationTarget.Global);
}

/** Whether `contain` would have run it without this request. */
function isSpared({ detour, verdict, call }: ApprovalRequest): boolean {
  const isUnknown = verdict.reasons.some(({ effect }) => runsUnknownCode(effect));
  const isRoutine = verdict.reasons.every(({ rule, needsPerson }) => !rule && !needsPerson);
  return detour?.kind === "preview" && isUnknown && isRoutine && !call.args.uncontained;
}
