import { findSkills, type Skill } from "../agent/skills";
import type { ConsentEntry } from "../config/consent";
import { consentMeaning, entryText } from "../config/consent-wording";
import type { ConfigEntry } from "../config/entries";
import { meaningOf } from "../policy/rule-meaning";
import { oneLine, plural } from "../base/text";
import { EXIT, failure } from "./exit";
import { open, type OpenProject } from "./open";
import { print, tell } from "./print";

/** Something that the workspace brings, as it is shown in full before it is accepted. */
interface Review {
  readonly consent: ConsentEntry;
  readonly title: string;
  readonly details: readonly string[];
  readonly wasDeclined: boolean;
}

export function reviewOf({ consent, name, source, instructions, autoApprove, standing }: Skill): Review {
  const details = [
    ...instructions.split("\n").map((line) => `│ ${line}`),
    ...autoApprove.map((rule) => `While it runs, ${rule} allows ${meaningOf(rule)}`),
  ];
  return { consent, title: `skill: ${name} (${source})`, details, wasDeclined: standing === "declined" };
}

function showReview({ title, details, wasDeclined }: Review, say = print): void {
  say(["bold", oneLine(title, Infinity)], wasDeclined ? ", declined earlier" : "");
  for (const line of details) say(`  ${oneLine(line, Infinity)}`);
}

export async function accept(flags: { all?: boolean; daemon?: boolean }): Promise<void> {
  const opened = open(flags);
  const { config } = opened.project;
  const { skills, faults } = findSkills(config.location);
  for (const fault of [...config.unusedServers, ...faults.values()]) tell(["yellow", fault]);
  const ofEntry = (entry: ConfigEntry): Review => ({
    consent: entry,
    title: `${entryText(entry)} (${entry.source})`,
    details: [consentMeaning(entry)],
    wasDeclined: config.declined.includes(entry),
  });
  const reviews = [
    ...[...config.unreviewed, ...config.declined].map(ofEntry),
    ...skills.filter(({ standing }) => standing !== "accepted").map(reviewOf),
  ].filter(({ wasDeclined }) => !(flags.all && wasDeclined));
  if (reviews.length === 0) return print("Nothing waits for your review.");
  if (flags.all || !opened.terminal.isInteractive) {
    for (const review of reviews) showReview(review);
    if (!flags.all) throw failure("Nothing was accepted. Run this in a terminal, or add --all.", EXIT.unanswered);
    await config.consent.save(
      reviews.map(({ consent }) => consent),
      [],
    );
    return print(`Accepted ${plural(reviews.length, "item")}.`);
  }
  for (const review of reviews) if ((await askToAccept(review, opened)) === undefined) return;
}

/** Saves the answer. Undefined where none was given. */
export async function askToAccept(review: Review, { project, terminal }: OpenProject): Promise<boolean | undefined> {
  showReview(review, tell);
  const answer = await terminal.confirm("Accept?");
  if (answer !== undefined)
    await project.config.consent.save(answer ? [review.consent] : [], answer ? [] : [review.consent]);
  return answer;
}
