import { oneLine } from "../base/text";
import type { ProjectLocation } from "../config/files";
import type { Gate } from "../gate/gate";
import { findSkills } from "./skills";

const MAX_SKILLS = 50;
const MAX_DESCRIPTION_LENGTH = 400;

/** For the system prompt. The model loads a skill by reading its file, so that brings none of the skill's grants. */
export async function skillList(gate: Gate, location: ProjectLocation): Promise<string> {
  const skills = findSkills(location).skills.filter(
    ({ file, description, isManual, consent: { root } }) =>
      description && !isManual && !gate.hides(file) && (root === undefined || gate.mayRead(file)),
  );
  if (skills.length === 0) return "";
  await gate.secrets.learn();
  // The workspace's are last, and matter most.
  const lines = skills
    .slice(-MAX_SKILLS)
    .map(({ file, description }) => `- ${file}: ${oneLine(gate.secrets.mask(description), MAX_DESCRIPTION_LENGTH)}`);
  return `Skills. Where one fits the task, read its file first, and follow it:\n${lines.join("\n")}`;
}
