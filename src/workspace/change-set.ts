/** One file's proposed change, as a reviewer sees it. */
export interface FileChange {
  /** Absolute, in the platform's own form. */
  readonly path: string;
  /** Today's text, unsaved edits included; `undefined` where there is no such file. */
  readonly before: string | undefined;
  /** The proposed text; `undefined` where the file goes away. */
  readonly after: string | undefined;
  /** Where the file is now, if it is moved to `path`. */
  readonly movedFrom?: string;
  /** What the two texts do not show, such as "mode 644 → 755". */
  readonly note?: string;
  /** False where the two texts only describe the file, as for a binary one, or where it is deleted. */
  readonly editable: boolean;
  /** A text only describes the file, so its lines are not the file's. */
  readonly isDescribed?: boolean;
  /** Git-ignored output of a draft. It is left out unless the answer names it in `bring`. */
  readonly isOptional?: boolean;
}

export interface ChangeSet {
  readonly files: readonly FileChange[];
}

/** What a reviewer made of proposed texts, by `FileChange.path`; `null` rejects the file. */
export type ReviewerEdits = ReadonlyMap<string, string | null>;

/** The files that an approval writes unless they are left out. */
export function includedFiles(changes: ChangeSet | undefined): FileChange[] {
  return changes?.files.filter(({ isOptional }) => !isOptional) ?? [];
}

export function optionalFiles(changes: ChangeSet | undefined): FileChange[] {
  return changes?.files.filter(({ isOptional }) => isOptional) ?? [];
}
