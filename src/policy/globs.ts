const MAX_LENGTH = 4000;
const MAX_STARS_IN_NAME = 4;
const MAX_STARS = 8;
const MAX_CHOICES = 10_000;

/** Globs are matched by backtracking, so each further star or group multiplies the time that a long name can take. */
export function checkGlob(glob: string): void {
  if (glob.length > MAX_LENGTH) throw new Error("a glob may have 4,000 characters");
  const stars = (text: string): number => text.match(/\*+/g)?.length ?? 0;
  if (stars(glob) > MAX_STARS || glob.split("/").some((name) => stars(name) > MAX_STARS_IN_NAME)) {
    throw new Error(`a glob may have ${MAX_STARS_IN_NAME} stars in one name, and ${MAX_STARS} in all`);
  }
  const groups = glob.split(/[{(]/).slice(1);
  if (groups.reduce((choices, group) => choices * Math.max(2, group.split(/[,|]/).length), 1) > MAX_CHOICES) {
    throw new Error("a glob's groups may give 10,000 choices in all");
  }
}
