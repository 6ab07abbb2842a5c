import { FAMILIES, FAMILY_NAMES, type Family } from "../policy/families";
import { namesIn } from "./options";
import type { Program } from "./program";
import type { Power } from "./program-spec";
import { TABLES } from "./programs";

/** The page that lists each family's members. It is made from the tables, so it cannot go out of date. */
export function familiesPage(): string {
  const sections = FAMILY_NAMES.map((family) => {
    const programs = TABLES.flatMap((table) => Object.entries(table));
    const members = programs.flatMap(([names, program]) =>
      family === "@packages"
        ? namesIn(downloads(program) ? names : undefined)
        : membersOf(family, namesIn(names), program, program.power),
    );
    return `## ${family}\n\nAllows ${FAMILIES[family]}.\n\n${members
      .sort()
      .map((member) => `\`${member}\``)
      .join(", ")}\n`;
  });
  const lead =
    "A member leaves its family with an option that forces, destroys or loads other code, and with a variable that is not harmless. " +
    "Where its words decide, as the name of a script does, examples are given.";
  return `# Families\n\n${lead}\n\n${sections.join("\n")}`;
}

function downloads({ needs, commands = {} }: Program): boolean {
  return needs === "packages" || Object.values(commands).some(downloads);
}

function membersOf(family: Family, names: readonly string[], program: Program, power: Power): string[] {
  const inner = Object.entries(program.commands ?? {}).flatMap(([commands, command]) =>
    membersOf(
      family,
      namesIn(commands).map((each) => `${names[0]} ${each}`),
      command,
      command.power ?? power,
    ),
  );
  const isMember = power === family && (!program.commands || program.operands !== undefined);
  const examples = Object.keys(program.examples ?? {}).filter(
    (line) => program.examples![line] === family && /^[\w ./:-]+$/.test(line),
  );
  const further = examples.filter(
    (line) => ![...inner, ...(isMember ? names : [])].some((member) => line.startsWith(member)),
  );
  return [...(isMember ? names : []), ...inner, ...further.slice(0, 2)];
}
