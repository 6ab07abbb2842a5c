const ADDRESS_NUMBER = /[+~]?\d+(~\d+)?|\$/y;
const DELIMITER = /[/|#,:;@!%_~=+&'"-]/y;
const BRACKETS = /\[(?:\^|(?!\^))(?:\]|(?!\]))(?:\[:[a-z]+:\]|\[(?![.:=])|[^[\]\n])*\]/y;
const BLANKS = /[ \t]*/y;
const END = /[ \t]*(?=[;\n}]|$)/y;

export interface SedFiles {
  readonly reads: string[];
  readonly writes: string[];
}

/** The files that a script opens, by GNU and BSD alike. `undefined` where it may run a command, or is not understood. */
export function scanSed(script: string): SedFiles | undefined {
  const files: SedFiles = { reads: [], writes: [] };
  const lines = `${script}\n`;
  let at = 0;
  // BSD takes the rest of a line for a label, so to it the next line starts a command whatever this one ends in.
  let labelEnd = -1;

  const take = (form: RegExp): string | undefined => {
    form.lastIndex = at;
    const found = form.exec(script)?.[0];
    at += found?.length ?? 0;
    return found;
  };
  const has = (form: RegExp): boolean => take(form) !== undefined;

  const upTo = (delimiter: string | undefined, isPattern: boolean): boolean => {
    while (delimiter !== undefined && at < script.length && script[at] !== "\n") {
      const char = script[at];
      if (char === "[" && isPattern) {
        if (!has(BRACKETS)) return false;
        continue;
      }
      at += char === "\\" ? 2 : 1;
      if (char === delimiter) return true;
    }
    return false;
  };
  const address = (): boolean => {
    take(BLANKS);
    if (has(/\//y)) return upTo("/", true) && has(/[IM]*/y);
    if (has(/\\/y)) return upTo(take(DELIMITER), true) && has(/[IM]*/y);
    take(ADDRESS_NUMBER);
    return true;
  };
  const file = (list: string[]): boolean => {
    take(BLANKS);
    const name = take(/[^\n]+/y);
    return name !== undefined && list.push(name) > 0;
  };
  const command = (): boolean => {
    if (!address() || (has(/[ \t]*,/y) && !address())) return false;
    take(/[ \t!]*/y);
    if (has(/[{}]|#[^\n]*/y)) return true;
    if (has(/[pPdDnNgGhHxzF=]|[lqQ] *\d*/y)) return has(END);
    if (has(/[aic](?:\\[^]|[^\\\n])+/y)) return true;
    if (has(/[rR]/y)) return file(files.reads);
    if (has(/[wW]/y)) return file(files.writes);
    if (has(/[:btT] *[\w.-]*/y)) {
      if (labelEnd < at) labelEnd = lines.indexOf("\n", at);
      return has(END);
    }
    const letter = take(/[sy]/y);
    const delimiter = letter && take(DELIMITER);
    if (!upTo(delimiter, letter === "s") || !upTo(delimiter, false)) return false;
    take(/[gpiImM\d]*/y);
    return has(/w/y) ? file(files.writes) : has(END);
  };

  while (has(/[ \t\n;]*/y) && at < script.length) {
    const start = at;
    if (!command() || (start < labelEnd && at > labelEnd)) return undefined;
  }
  return files;
}
