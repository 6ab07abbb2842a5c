import { findSkills, skillNamed, skillTask, type Skill } from "../agent/skills";
import { oneLine } from "../base/text";
import { reviewOf, showReview } from "./accept";
import { asUsage, EXIT } from "./exit";
import type { Flags } from "./flags";
import { open, type Opened } from "./open";
import { print, printJson, printTable, tell } from "./print";
import { runOnce } from "./run";
import { Session } from "./session";
import { workspaceOf } from "./workspace";

export function listSkills(flags: Flags): void {
  const { skills, faults } = findSkills(workspaceOf(flags));
  for (const fault of faults.values()) tell(["red", fault]);
  if (faults.size > 0) process.exitCode = EXIT.usage;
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
  const isAccepted = skill.standing === "accepted" || (await askAbout(skill, opened, flags));
  if (!isAccepted)
    tell(["yellow", `The auto_approve list of ${oneLine(skill.name, 80)} is ignored until you run: assent accept`]);
  const session = await Session.start(opened, flags, isAccepted ? skill.autoApprove : []);
  await runOnce(session, skillTask(skill, details.join(" ")), `Skill: ${skill.name}`);
}

async function askAbout(skill: Skill, { project, terminal }: Opened, { daemon, dryRun }: Flags): Promise<boolean> {
  if (skill.standing === "declined" || daemon || dryRun || !terminal.isInteractive) return false;
  showReview(reviewOf(skill), tell);
  const answer = await terminal.confirm("Accept?");
  if (answer !== undefined)
    await project.config.consent.save(answer ? [skill.consent] : [], answer ? [] : [skill.consent]);
  return answer === true;
}
