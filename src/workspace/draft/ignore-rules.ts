import path from "node:path";
import { ignoreRulesOf } from "../../paths/ignore-files";
import { portablePath } from "../../paths/platform";

/** Git's ignore rules as they hold in one folder. They are read without git, which must not open a draft. */
export class IgnoreRules {
  constructor(
    private readonly folder = "/",
    private readonly own?: ReturnType<typeof ignoreRulesOf>,
    private readonly outer?: IgnoreRules,
  ) {}

  with(folder: string, text: string | undefined): IgnoreRules {
    return text ? new IgnoreRules(folder, ignoreRulesOf(text), this) : this;
  }

  ignores(file: string, isFolder: boolean): boolean {
    const relative = portablePath(path.relative(this.folder, file));
    // The library takes a name of nothing but dots for a way upwards.
    const name = /\/\.+(\/|$)/.test(file) ? undefined : relative + (isFolder ? "/" : "");
    const { ignored = false, unignored = false } = (name && this.own?.test(name)) || {};
    return ignored || (!unignored && (this.outer?.ignores(file, isFolder) ?? false));
  }
}
