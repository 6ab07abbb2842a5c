const MAX_PIECES = 32;

/** The word, and each part that a program may take for a path: `name=path`, `@path`, `-opath`, `a,path`, `file://path`. */
export function pathsIn(word: string, home: string): Set<string> {
  if (!/[-=@,:~]/.test(word)) return new Set([word]);
  const text = word.replace(/\b(file|sqlite3?):\/\//g, "");
  const value = /^(?:[\w.-]+=@?|@)(.+)/s.exec(text)?.[1];
  const isOption = /^-[A-Za-z]/.test(text);
  const attached = isOption ? [text.slice(2), text.replace(/^-[A-Za-z]+/, "")] : [text];
  // Prose and addresses are no lists, and a drive's colon parts nothing.
  const pieces = /\s|:\/\//.test(text)
    ? []
    : text.split(/[=,]|(?<!(?:^|[=,:])[A-Za-z]):|:(?![/\\])/, MAX_PIECES).slice(Number(isOption));
  const paths = [
    ...attached,
    ...(value === undefined ? [] : [value]),
    ...pieces.filter((piece) => /^[.~]|[/\\]/.test(piece)),
  ];
  // Many programs expand a `~` that the shell left alone.
  return new Set(paths.flatMap((path) => (/^~(\/|$)/.test(path) ? [path, home + path.slice(1)] : path)));
}
