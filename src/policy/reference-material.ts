import { below, join, type Places } from "./places";

// What an agent looks things up in, outside the workspace. Paths are real, so no link leads out of these folders.

/** Below the home folder. The sandbox shows all of these, with what its own installs have added. */
export const PACKAGE_FOLDERS = [
  ...[".cargo/registry", ".cargo/git/checkouts", ".rustup/toolchains", "go/pkg/mod", ".m2/repository"],
  ...[".gradle/caches/modules-2", ".nuget/packages", ".pub-cache/hosted", ".gem/ruby"],
];
/** What is installed for an interpreter, wherever that is. */
const INSTALLED = /\/(lib(64)?\/(python[\d.]+t?\/(site|dist)-packages|node_modules)|Lib\/site-packages)(\/|$)/;
const SKILLS =
  /^\.((agents|claude|codex|copilot|cursor|gemini|config\/(agents|opencode))|(claude|codex)\/plugins\/(cache|marketplaces)\/.+)\/skills(\/|$)/;

/** Whether the sandbox has this path too, as part of the system or of a package manager's cache. */
export function isShownSoftware(path: string, { home, platform, ignoresCase }: Places): boolean {
  if (platform.software.test(path)) return true;
  const rest = below(home.real, path, ignoresCase);
  return rest !== undefined && PACKAGE_FOLDERS.some((folder) => below(folder, rest) !== undefined);
}

export function isSoftware(path: string, places: Places): boolean {
  return isShownSoftware(path, places) || INSTALLED.test(path);
}

/** Whether it is in one of the user's skill folders, Assent's or another agent's. */
export function isSkill(path: string, places: Places): boolean {
  return isOwnSkill(path, places) || SKILLS.test(below(places.home.real, path, places.ignoresCase) ?? "");
}

export function isOwnSkill(path: string, { store, ignoresCase }: Places): boolean {
  return below(join(store.real, "skills"), path, ignoresCase) !== undefined;
}
