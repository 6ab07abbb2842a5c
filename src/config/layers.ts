/** The `assent.*` settings of one place, as found there. */
export interface SettingsLayer {
  /** The file or place, as it is named to the user. */
  readonly source: string;
  /** What comes from the workspace can restrict at once, but loosens only after this user accepted it. */
  readonly origin: "user" | "workspace";
  /** The workspace folder that these settings belong to. */
  readonly root?: string;
  /** By name, without the `assent.` prefix. */
  readonly values: Readonly<Record<string, unknown>>;
  /** The line of a setting, or of one item in its list. */
  readonly lineOf?: (name: string, index?: number) => number | undefined;
}

/** What only the front end knows of settings. Files in the workspace are read by Assent itself. */
export interface SettingsHost {
  /** The user's own settings, and those of a multi-root workspace that has no file yet. */
  layers(): readonly SettingsLayer[];
  /** The `.code-workspace` file, where there is one on disk. */
  readonly workspaceFile?: string;
  /** Adds to `assent.allow`: in the settings of the folder `root` where given, else in the workspace's. */
  addAllowRules(rules: readonly string[], root?: string): Promise<void>;
}
