const FILE_VERB = /^(?:reads|edits|creates|writes|overwrites|deletes|moves)(?= )/;

/** Says each verb once: "edits a", "edits b" and "edits c" become "edits a, b and c". */
export function grouped(actions: readonly string[]): string[] {
  const groups = new Map<string, string[]>();
  for (const action of actions) {
    const verb = FILE_VERB.exec(action)?.[0] ?? action;
    const group = groups.get(verb);
    if (group) group.push(verb === action ? action : action.slice(verb.length + 1));
    else groups.set(verb, [action]);
  }
  return [...groups.values()].map((group) =>
    group.length === 1 ? group[0]! : `${group.slice(0, -1).join(", ")} and ${group.at(-1)}`,
  );
}
