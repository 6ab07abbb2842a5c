import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import { plainName } from "../base/text";
import { consentKey, type ConsentEntry } from "../config/consent";
import { fromHome, type ProjectLocation } from "../config/files";
import { findName, unknownName } from "../config/names";
import { OPTIONS } from "../config/options";
import { fields, flag, text, preprocessed } from "../config/shapes";
import { readText } from "../config/text-file";
import { parseYaml } from "../config/yaml-file";
import { messageOf, unlessMissing } from "../base/errors";
import { isSlip } from "../policy/near-names";
import { choicesFile } from "../store/choices";

const MAX_LENGTH = 100_000;
const FRONT_MATTER = /^(\s*)---[ \t]*\n((?:[^]*?\n)?)---[ \t]*(?:\n|$)/;
/** A comma that is not inside a rule's brackets. */
const SEPARATOR = /,(?![^(]*\))/;

/** Below the home folder and each workspace folder, where other agents keep their skills. */
const USERS_FOLDERS = [".agents", ".claude", ".copilot"];
const PROJECTS_FOLDERS = [".assent", ".agents", ".claude", ".github"];
const KEYS = ["name", "description", "auto_approve", "disable-model-invocation"];

const FIELDS = fields({
  name: z.optional(text()),
  description: z.optional(text()),
  auto_approve: z.optional(
    preprocessed(
      (value) => (typeof value === "string" ? value.split(SEPARATOR).filter((item) => item.trim()) : value),
      z.array(OPTIONS.allow.schema(), "it is not a list"),
    ),
  ),
  "disable-model-invocation": z.optional(flag()),
});

export interface SkillText {
  readonly name?: string;
  readonly description: string;
  /** Tools and rules that pass unasked while it runs. */
  readonly autoApprove: readonly string[];
  readonly instructions: string;
  /** Only the user starts it. */
  readonly isManual?: boolean;
}

export interface Skill extends SkillText {
  readonly name: string;
  readonly file: string;
  /** The file, as it is named to the user. */
  readonly source: string;
  /** Whether `autoApprove` counts. */
  readonly standing: "accepted" | "unreviewed" | "declined";
  /** What the user accepts or declines. It stands for this very text. */
  readonly consent: ConsentEntry;
}

export interface Skills {
  readonly skills: readonly Skill[];
  /** Why each of the others does not load, by its folder's name. */
  readonly faults: ReadonlyMap<string, string>;
  /** One of those is in a folder of Assent's, and not another agent's. */
  readonly hasOwnFault: boolean;
}

/** Throws, with file, line and cause, on front matter that it cannot read. */
export function parseSkill(written: string, source: string): SkillText {
  if (written.length > MAX_LENGTH) throw new Error(`${source} is longer than 100,000 characters.`);
  const whole = written.replace(/\r\n?/g, "\n");
  const [front, blanks = "", yaml = ""] = FRONT_MATTER.exec(whole) ?? [];
  if (!front) throw new Error(`${source}, line 1: a skill starts with front matter, between two lines of ---.`);
  // The blank lines keep the numbers those of the file.
  const { values, lineOf } = parseYaml(`${blanks}\n${ownKeysOf(yaml)}`, source);
  const { data, error } = FIELDS.safeParse(values);
  if (!data) {
    const issue = error.issues[0]!;
    const at = (issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : issue.path) as (string | number)[];
    const key = findName(String(at[0]), Object.keys(values)) ?? "";
    const line = lineOf?.([key, ...at.slice(1)]) ?? 1;
    throw new Error(
      `${source}, line ${line}: ${issue.path.length > 0 ? `${key} cannot be read: ` : ""}${issue.message}.`,
    );
  }
  const instructions = whole.slice(front.length).trim();
  if (!instructions) throw new Error(`${source} has no instructions after its front matter.`);
  const { name, description = "", auto_approve: autoApprove = [], "disable-model-invocation": isManual } = data;
  return { name, description, autoApprove, instructions, isManual };
}

/**
 * Other agents read front matter more loosely than YAML does, so their keys are blanked, and a description needs no
 * quotes. A slip for `auto_approve` stays, to be named.
 */
function ownKeysOf(yaml: string): string {
  const tidy = (block: string): string => {
    const [, key, value = ""] = /^([\w-]+):([^]*)/.exec(block) ?? [];
    const breaks = block.replace(/[^\n]/g, "");
    if (key === undefined || isSlip(plainName(key), "autoapprove")) return block;
    if (!findName(key, KEYS)) return breaks;
    const written = value.replace(/\n#.*/g, "").trim().replace(/\s+/g, " ");
    const isLoose = plainName(key) === "description" && /^[[{`@*%]|^[^"'|>#][^#]*: /.test(written);
    return isLoose ? `${key}: ${JSON.stringify(written)}${breaks}` : block;
  };
  return yaml
    .split(/(?<=\n)(?=\w)/)
    .map(tidy)
    .join("");
}

/** The user's own come first, so that a workspace cannot put its text behind a name that they know. */
export function findSkills(location: ProjectLocation): Skills {
  const places = [
    { folder: path.join(location.store, "skills"), root: undefined },
    ...USERS_FOLDERS.map((name) => ({ folder: path.join(location.home, name, "skills"), root: undefined })),
    ...PROJECTS_FOLDERS.flatMap((name) =>
      location.roots.map((root) => ({ folder: path.join(root, name, "skills"), root })),
    ),
  ];
  const [skills, faults] = [[] as Skill[], new Map<string, string>()];
  let hasOwnFault = false;
  for (const { folder, root } of places) {
    for (const name of namesIn(folder)) {
      const file = namesIn(path.join(folder, name)).find((each) => each.toLowerCase() === "skill.md");
      if (!file || findName(name, [...skills.map((skill) => skill.name), ...faults.keys()])) continue;
      try {
        skills.push(readSkill(path.join(folder, name, file), root, location));
      } catch (error) {
        faults.set(name, messageOf(error));
        hasOwnFault ||= folder === places[0]!.folder || path.basename(path.dirname(folder)) === ".assent";
      }
    }
  }
  return { skills, faults, hasOwnFault };
}

/** Throws where there is none, or it does not load. */
export function skillNamed({ skills, faults }: Skills, wanted: string): Skill {
  const names = [...skills.map(({ name }) => name), ...faults.keys()];
  if (names.length === 0) throw new Error("There are no skills. Write one in .assent/skills/NAME/SKILL.md.");
  const name = findName(wanted, names);
  if (!name) throw new Error(`${unknownName(wanted, "skill", names)}.`);
  const skill = skills.find((each) => each.name === name);
  if (!skill) throw new Error(faults.get(name));
  return skill;
}

export function skillTask({ name, file, instructions }: Skill, details = ""): string {
  const heading = `Carry out the skill “${name}”. Its files are in ${path.dirname(file)}`;
  return [heading, instructions, details.trim()].filter(Boolean).join("\n\n");
}

function readSkill(file: string, root: string | undefined, { home, store }: ProjectLocation): Skill {
  const source = root === undefined ? fromHome(file, home) : path.relative(root, file).replaceAll(path.sep, "/");
  const parsed = parseSkill(readText(file) ?? "", source);
  const name = path.basename(path.dirname(file));
  const hash = createHash("sha256").update(JSON.stringify(parsed)).digest("hex");
  const consent = { setting: "skill", value: `${name} ${hash}`, source, root };
  const skill = { ...parsed, name, file, source, consent };
  if (root === undefined || parsed.autoApprove.length === 0) return { ...skill, standing: "accepted" };
  const choices = choicesFile(store, root).read();
  const answer = (["accepted", "declined"] as const).find((list) => choices[list].includes(consentKey(consent)));
  return { ...skill, standing: answer ?? "unreviewed" };
}

function namesIn(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder).sort(), "ENOTDIR", "ELOOP", "EACCES") ?? [];
}
