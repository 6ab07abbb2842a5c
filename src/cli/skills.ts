import { findSkills, skillNamed, skillTask, type Skill } from "../agent/skills";
import { oneLine } from "../base/text";
import { askToAccept, reviewOf } from "./accept";
import { asUsage, EXIT } from "./exit";
import type { Flags } from "./flags";
import { open } from "./open";
import { print, printJson, printTable, tell } from "./print";
import { runOnce } from "./run";
import { Session } from "./session";
import { workspaceOf } from "./workspace";

export function listSkills(flags: Flags): void {
  const { skills, faults, hasOwnFault } = findSkills(workspaceOf(flags));
  for (const fault of faults.values()) tell(["red", fault]);
  if (hasOwnFault) process.exitCode = EXIT.usage;
  if (flags.json) {
    for (const { name, description, source, autoApprove, standing } of skills)
      printJson({ name, description, source, autoApprove, standing });
  } else if (skills.length > 0) {
    const listOf = ({ autoApprove, standing }: Skill): string =>
      autoApprove.join(", ") + (standing === "accepted" ? "" : ` (${standing})`);
    const rows = skills.map((skill) => [skill.name, skill.description, listOf(skill), skill.source]);
    printTable(["Skill", "Description", "Auto-approves", "File"], rows);
  } else if (faults.size === 0) print("There are no skills. Write one in .assent/skills/NAME/SKILL.md.");
}

export async function runSkill(name: string, details: readonly string[], flags: Flags): Promise<void> {
  const opened = open(flags);
  const skill = asUsage(() => skillNamed(findSkills(opened.project.config.location), name));
  const mayAsk = skill.standing !== "declined" && !flags.daemon && !flags.dryRun && opened.terminal.isInteractive;
  const isAccepted = skill.standing === "accepted" || (mayAsk && (await askToAccept(reviewOf(skill), opened)));
  if (!isAccepted)
    tell(["yellow", `The auto_approve list of ${oneLine(skill.name, 80)} is ignored until you run: assent accept`]);
  const session = await Session.start(opened, flags, { allowed: isAccepted ? skill.autoApprove : [] });
  await runOnce(session, () => session.send(skillTask(skill, details.join(" ")), `Skill: ${skill.name}`));
}
