export const FAMILIES = {
  "@checks": "tests, builds, linters, formatters and type checks, run on the workspace",
  "@git-local": "git commands that lose no work and send nothing",
  "@forge-read": "reading from the repository's remotes and forge",
  "@pull-request":
    "pushing branches other than the default one, and creating, editing and commenting on this repository's pull requests and issues",
  "@packages": "downloading packages in the sandbox, from the registries that your own tools are set up for",
} as const;

export type Family = keyof typeof FAMILIES;

export const FAMILY_NAMES = Object.keys(FAMILIES) as Family[];

export function isFamily(name: string): name is Family {
  return Object.hasOwn(FAMILIES, name);
}
