import { MAX_RESULT_LENGTH } from "./capped";

/** As many of the first lines as one result may hold. */
export function firstPage(lines: readonly string[], maxLines: number): string[] {
  const page: string[] = [];
  let length = 0;
  for (const line of lines) {
    length += line.length + 1;
    if (page.length === maxLines || length > MAX_RESULT_LENGTH) break;
    page.push(line);
  }
  return page;
}

/** A name with a line break or the like is given as a JSON string, which the model can pass on as it is. */
export function listedName(name: string): string {
  return /\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
}

/** A sorted list that says how much of it is left out. */
export function listing(names: readonly string[], advice: string): string {
  const page = firstPage(names.map(listedName).sort(), 1000);
  if (page.length < names.length) page.push(`[${names.length - page.length} more not shown. ${advice}]`);
  return page.join("\n");
}
