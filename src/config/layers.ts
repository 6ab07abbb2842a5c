/** Keys and indexes, from the top of a file. */
export type KeyPath = readonly (string | number)[];

/** The options of one place, as found there. */
export interface SettingsLayer {
  /** The file or place, as it is named to the user. */
  readonly source: string;
  /** What comes from the workspace can restrict at once, but loosens only after this user accepted it. */
  readonly origin: "user" | "workspace";
  /** The workspace folder that these settings belong to. */
  readonly root?: string;
  /** The file's own path, where it has one. */
  readonly file?: string;
  /** In the shape of `config.yaml`. Settings have the same, without their `assent.` prefix. */
  readonly values: Readonly<Record<string, unknown>>;
  /** How messages spell a key: `assent.baseUrl` in settings, `base_url` in YAML. */
  readonly style?: "settings" | "yaml" | "flags";
  /** The line of a value, or else of the nearest one that holds it. */
  readonly lineOf?: (path: KeyPath) => number | undefined;
}

export type ParsedFile = Pick<SettingsLayer, "values" | "lineOf" | "style">;

/** What only the front end knows of settings. Files in the workspace and in `~/.assent` are read by Assent itself. */
export interface SettingsHost {
  /** What comes before all files: the editor's user settings, and those of a multi-root workspace that has no file yet. */
  layers(): readonly SettingsLayer[];
  /** What comes after all files and variables: flags, or a program's own options. */
  overrides?(): readonly SettingsLayer[];
  /** A file that the user named, and so accepted. */
  readonly configFile?: string;
  /** The `.code-workspace` file, where there is one on disk. */
  readonly workspaceFile?: string;
  /**
   * Adds to `assent.allow`: in the settings of the folder `root` where given, else in the workspace's. Without it,
   * Assent edits the file itself.
   */
  addAllowRules?(rules: readonly string[], root?: string): Promise<void>;
}
