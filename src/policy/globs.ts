const MAX_STARS_IN_NAME = 4;
const MAX_STARS = 8;

/** Globs are matched by backtracking, so each further star multiplies the time that a long name can take. */
export function checkStars(glob: string): void {
  const stars = (text: string): number => text.match(/\*+/g)?.length ?? 0;
  if (stars(glob) > MAX_STARS || glob.split("/").some((name) => stars(name) > MAX_STARS_IN_NAME)) {
    throw new Error(`a glob may have ${MAX_STARS_IN_NAME} stars in one name, and ${MAX_STARS} in all`);
  }
}
