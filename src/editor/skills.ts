import * as vscode from "vscode";
import { findSkills, skillNamed, skillTask, type Skill } from "../agent/skills";
import type { LiveConfig } from "../config/live-config";
import { meaningOf } from "../policy/rule-meaning";
import { oneLine } from "../base/text";
import { plain } from "./plain";

const [ACCEPT, WITHOUT, READ] = ["Accept and Run", "Run Without the List", "Read the Skill"];

/** Asks which, unless `given` names one, and what it may do unasked. Undefined where none is to run. */
export async function chooseSkill(
  config: LiveConfig,
  given: unknown,
): Promise<{ title: string; text: string; allowed: readonly string[] } | undefined> {
  const found = findSkills(config.location);
  const items = [
    ...found.skills.map(({ name, description, source }) => ({ name, source, detail: description })),
    ...[...found.faults].map(([name, fault]) => ({ name, source: "does not load", detail: fault })),
  ].map(({ name, source, detail }) => ({
    name,
    label: plain(oneLine(name, 100)),
    description: plain(source),
    detail: plain(oneLine(detail, 300)),
  }));
  const placeHolder =
    items.length > 0 ? "Run a skill" : "There are no skills. Write one in .assent/skills/NAME/SKILL.md.";
  const name = typeof given === "string" ? given : (await vscode.window.showQuickPick(items, { placeHolder }))?.name;
  if (name === undefined) return undefined;
  const skill = skillNamed(found, name);
  const allowed = skill.standing === "accepted" ? skill.autoApprove : await review(skill, config);
  return allowed && { title: `Skill: ${skill.name}`, text: skillTask(skill), allowed };
}

/** The rules that the user lets it have. Undefined where it is not to run. */
async function review(skill: Skill, config: LiveConfig): Promise<readonly string[] | undefined> {
  const message = plain(
    `This workspace's skill “${oneLine(skill.name, 100)}” wants these to pass unasked while it runs.`,
  );
  const rules = skill.autoApprove.map((rule) => oneLine(`${rule}: ${meaningOf(rule)}`, Infinity));
  const detail = plain([...rules, "", "You are asked again when the skill's text changes."].join("\n"));
  const choice = await vscode.window.showWarningMessage(message, { modal: true, detail }, WITHOUT, ACCEPT, READ);
  if (choice === READ) await vscode.window.showTextDocument(vscode.Uri.file(skill.file));
  if (choice === ACCEPT) await config.consent.save([skill.consent]);
  return choice === ACCEPT ? skill.autoApprove : choice === WITHOUT ? [] : undefined;
}
