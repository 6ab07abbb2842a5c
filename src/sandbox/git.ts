import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { gitLaunch } from "../paths/git-launch";
import { isSecretName, maskSecrets } from "../policy/secret-text";

const PERSONAL_SETTINGS = String.raw`^(user\.(name|email)|core\.(autocrlf|eol)|init\.defaultbranch)$`;

/** A settings file of git or of a package manager, still valid, but without passwords, tokens and headers. */
export function withoutCredentials(settings: string): string {
  const lines = settings.split("\n").filter((line) => {
    const name = /^\s*([\w.-]+)\s*=/.exec(line)?.[1] ?? "";
    return !isSecretName(name) && !/^(extraheader|helper|smtppass)$/i.test(name);
  });
  return maskSecrets(lines.join("\n").replace(/(?<!ssh):\/\/[^\s/]+@/g, "://"), {});
}

/** A `.gitconfig` with the user's name and little else. Other owners show as nobody inside, which git would refuse. */
export async function personalGitSettings(home: string, workspace: string): Promise<string> {
  // People choose another address for some repositories, by their place.
  const words = ["config", "--global", "--includes", "--null", "--get-regexp", PERSONAL_SETTINGS];
  const [args, { env }] = gitLaunch(workspace, words);
  const options = { cwd: "/", env: { ...env, HOME: home }, timeout: 5000 };
  // It fails where nothing is set, and where there is no git.
  const { stdout } = await promisify(execFile)("git", args, options).catch(() => ({ stdout: "" }));
  const settings = [...stdout.matchAll(/(\w+)\.(\w+)\n([^\0]*)\0/g)].map(
    ([, section, name, value]) => `[${section}]\n\t${name} = ${JSON.stringify(value)}\n`,
  );
  return `${settings.join("")}[safe]\n\tdirectory = *\n`;
}

/** Variables that give git these settings over those of any file. */
export function withGitSettings(
  variables: NodeJS.ProcessEnv,
  settings: readonly (readonly [string, string])[],
): NodeJS.ProcessEnv {
  const first = Number(variables.GIT_CONFIG_COUNT) || 0;
  const added = settings.flatMap(([key, value], index): [string, string][] => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...variables, ...Object.fromEntries(added), GIT_CONFIG_COUNT: String(first + settings.length) };
}
