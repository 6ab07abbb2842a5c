import type { Effect } from "./effects";
import { nameOf } from "./places";

// Files that say which commands a check runs, or that a package manager obeys before any of the project's code.
const DEFINITION =
  /^(package\.(json5?|yaml)|deno\.jsonc?|composer\.json|(GNU)?makefile|.*\.mk|\.?justfile|.*\.just|taskfile(\.\w+)*|\.?mise(\.\w+)*\.toml|rakefile|(turbo|nx|project)\.json|tox\.ini|noxfile\.py|pyproject\.toml|pipfile|cmakelists\.txt|meson\.build|pom\.xml|(build|settings)\.gradle(\.kts)?|(gradlew|mvnw)(\.\w+)?|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|pnpm-workspace\.yaml|bunfig\.toml|flake\.nix|rust-toolchain(\.toml)?)$/i;
const IN_TASK_FOLDER = /\/(\.?mise[-/]tasks\/|\.cargo\/config(\.toml)?$)/i;

/** The script definitions that these effects write. */
export function scriptsWritten(effects: readonly Effect[]): string[] {
  return effects.flatMap((effect) => {
    if (effect.kind !== "write") return [];
    const { spelled, real } = effect.path;
    return [spelled, real].some((path) => DEFINITION.test(nameOf(path)) || IN_TASK_FOLDER.test(path)) ? real : [];
  });
}

export function isCheck(effect: Effect): boolean {
  return effect.kind === "run" && effect.family === "@checks";
}
