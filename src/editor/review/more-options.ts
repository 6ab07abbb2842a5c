import * as vscode from "vscode";
import type { Offer } from "../../gate/approver";
import { fileLabel } from "../../present/actions";
import { allowanceOf, savingOf } from "../../present/grants";
import { lineCounts, withCounts } from "../../present/line-counts";
import { isFamily } from "../../policy/families";
import { oneLine } from "../../base/text";
import { plain } from "../plain";
import { shownName } from "./request-files";
import { descriptionOf } from "./summary";
import type { Answerable } from "./answerable";

interface Option extends vscode.QuickPickItem {
  readonly act: () => unknown;
}

/** The rarer answers. What Enter picks at first approves nothing. */
export async function moreOptions(waiting: Answerable): Promise<void> {
  waiting.hold();
  const always = waiting.offersAlways ? waiting.request.always : undefined;
  const otherOffers = waiting.rejectedFiles.size === 0 ? waiting.request.otherOffers : [];
  const { label, sandbox } = descriptionOf(waiting.request, waiting.rejectedFiles);
  const options: Option[] = [
    { label: "Show the whole request", act: () => waiting.showDetails() },
    ...(sandbox?.output ? [{ label: "Show the output", act: () => waiting.showAttachment() }] : []),
    ...(always?.grants.some(({ rule }) => isFamily(rule))
      ? [{ label: "Show what the family covers", act: () => vscode.commands.executeCommand("assent.showFamilies") }]
      : []),
    { label: "Reject with a message…", act: () => rejectWithMessage(waiting) },
    ...otherOffers.map((offer) => ({
      label: plain(`Approve: ${offer.label}`),
      detail: offerText(offer),
      act: () => waiting.answer({ choice: "always", grants: offer.grants }),
    })),
    ...(always ? [{ label: "Approve with a rule that I type…", act: () => approveWithRule(waiting) }] : []),
  ];
  const picked = await vscode.window.showQuickPick(options, {
    title: plain(oneLine(label, 100)),
    placeHolder: "Answer this request",
  });
  await picked?.act();
}

function offerText(offer: Offer): string {
  return plain(oneLine(`Allows ${allowanceOf(offer)}. Saves ${savingOf(offer)}`, 600));
}

export async function rejectWithMessage(waiting: Answerable): Promise<void> {
  waiting.hold();
  const feedback = await vscode.window.showInputBox({
    title: { call: "Reject", plan: "Keep planning", question: "Redirect the agent" }[waiting.request.kind],
    prompt:
      waiting.request.kind === "call" ? "Tell the agent why, or what to do instead" : "Tell the agent what to change",
    ignoreFocusOut: true,
  });
  if (feedback !== undefined) waiting.answer({ choice: "reject", feedback: feedback.trim() });
}

async function approveWithRule(waiting: Answerable): Promise<void> {
  const { request } = waiting;
  const rule = await vscode.window.showInputBox({
    title: "Approve always",
    prompt: "A rule that allows this request, such as run(git commit *) or edit(src/**)",
    value: request.always?.grants[0]?.rule,
    ignoreFocusOut: true,
    validateInput(typed) {
      const offer = request.offerFor(typed);
      if ("problem" in offer) return plain(offer.problem);
      return { message: offerText(offer), severity: vscode.InputBoxValidationSeverity.Info };
    },
  });
  const offer = rule === undefined ? undefined : request.offerFor(rule);
  if (offer && "grants" in offer) waiting.answer({ choice: "always", grants: offer.grants });
}

export async function chooseFiles(waiting: Answerable): Promise<void> {
  waiting.hold();
  const items = (waiting.request.changes?.files ?? []).map((change) => ({
    path: change.path,
    label: plain(fileLabel(change, shownName)),
    description: withCounts("", lineCounts([change])),
    picked: !waiting.rejectedFiles.has(change.path),
  }));
  const options = { title: "Tick the files to keep in this change. Then approve it.", canPickMany: true } as const;
  const kept = await vscode.window.showQuickPick(items, options);
  const ticked = new Set(kept);
  if (kept) waiting.setRejected(new Map(items.map((item) => [item.path, !ticked.has(item)])));
}
