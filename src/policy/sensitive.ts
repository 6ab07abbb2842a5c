import type { FileEffect, FilePath } from "./effects";
import { memoized } from "../base/memo";
import { below, join, type Places } from "./places";
import { isOwnSkill } from "./reference-material";

// These lists ignore case on every volume: asking about `.ENV` on Linux costs little.

const SECRET_NAMES = [
  /\.env(?![^/]*[._-](example|sample|template|tmpl|dist|defaults?|schema|d\.ts)(\.\w+)?$)(rc|[._-][^/]*|\d*~?)/,
  /[^/]*\.(env|pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|keychain(-db)?|tfstate(\.backup)?|tfvars)/,
  /id_(rsa|dsa|ecdsa|ed25519)(?![^/]*\.pub$)[^/]*/,
  /[._]netrc|\.(npmrc|pypirc|pgpass|my\.cnf|git-credentials|htpasswd|vault-token|s3cfg|dev\.vars|claude\.json)/,
  /\.?(credentials|secrets?)\.(json|ya?ml|toml|ini)|client_secret[^/]*\.json|service[_-]?account[^/]*\.json/,
  /\.(bash|zsh|python|psql|mysql|node_repl)_history/,
  /\.(docker\/config\.json|(cargo|gem)\/credentials|m2\/settings\.xml|gradle\/gradle\.properties)/,
  /\.(codex\/auth|copilot\/config|gemini\/oauth_creds|local\/share\/opencode\/auth)\.json/,
  /\.terraform\.d\/credentials\.tfrc\.json/,
];
const SECRET_FOLDERS = [
  /\.(ssh|gnupg|aws|azure|kube|password-store|mozilla)/,
  /\.config\/(gh|gcloud|op|rclone|google-chrome|chromium)|\.local\/share\/keyrings/,
  /Library\/(Keychains|Cookies)|AppData\/(Roaming|Local)\/Microsoft\/(Credentials|Vault|Protect)/,
];
const SECRET_SYSTEM =
  /^(\/private)?\/(etc\/(g?shadow|ssl\/private|ssh\/ssh_host)|proc\/(\d+|(thread-)?self)(\/|$)|run\/secrets)/;

// What people, editors and file managers add to the name of a copy: after it or before its extension, and in front.
const COPY_ENDINGS = [
  /[ ._-](bac?k(-?up)?|bkp?|old|orig(inal)?|saved?|prev(ious)?|new|te?mp|sw[n-p]|rej|txt|gz|copy|\d[\dTZ]{0,20})\d{0,14}/,
  / ?\([^/()]{0,80}\)| - [^/.]{1,30}| (copie|c[oó]pia|kopi[ea]?|копия)|のコピー| ?的?副本|~\d{0,4}|#/,
];
const COPY_STARTS =
  /(?<=\/)(Copy (\(\d+\) )?of |Kopie von |Copi[ea] d[ei] |(old|backup|bak|copy)[ _-]|\.?#|\.(?=[^/]+\.sw[n-p]$)(?!env))/;
const COPY_MARKS = new RegExp(`${COPY_STARTS.source}|(?:${either(COPY_ENDINGS)})(?=[ ._~#(/-]|$)`, "gi");

const PROTECTED_NAMES = [
  /[^/]*\.code-workspace/,
  /\.(bash(rc|_profile|_login|_logout|_aliases)|z(shrc|shenv|profile|login|logout)|profile|[ckt]+shrc)/,
  /[^/]*profile\.ps1/,
  /\.(gitconfig|gitmodules|mcp\.json|cursorrules|clinerules|roomodes|aider\.conf\.yml|ripgreprc|curlrc|wgetrc)/,
  /\.(gitlab-ci|travis|drone|pre-commit-config)\.ya?ml|(azure-pipelines|bitbucket-pipelines|\.?lefthook[^/]*)\.ya?ml/,
  /Jenkinsfile|opencode\.jsonc?|\.devcontainer\.json/,
];
const PROTECTED_FOLDERS = [
  /\.(git|vscode(-[a-z-]+)?|assent|idea|zed|devcontainer|husky|githooks|circleci|buildkite)/,
  // An agent's worktrees are ordinary checkouts, with protected names of their own.
  /\.(claude|codex|gemini|cursor|windsurf|cline|roo|continue|opencode|copilot)(?!\/worktrees\/[^/]+\/)/,
  /\.(github|gitea|forgejo)\/(workflows|actions|hooks|copilot)/,
  /\.config\/(fish|git|autostart|systemd|opencode)|Library\/Launch(Agents|Daemons)|Start Menu\/Programs\/Startup/,
  /(Code( - Insiders)?|VSCodium|code-server)\/(User|Machine)/,
];

function either(list: RegExp[]): string {
  return list.map(({ source }) => source).join("|");
}

function anyOf(names: RegExp[], folders: RegExp[]): RegExp {
  return new RegExp(`/(?:(?:${either(names)})$|(?:${either(folders)})(?:/|$))`, "i");
}

const SECRET = anyOf(SECRET_NAMES, SECRET_FOLDERS);
const PROTECTED = anyOf(PROTECTED_NAMES, PROTECTED_FOLDERS);

/** A copy of a secret file is as secret. */
function hasSecretName(path: string): boolean {
  if (SECRET.test(path) || SECRET_SYSTEM.test(path)) return true;
  const original = path.replace(COPY_MARKS, "");
  return original !== path && SECRET.test(original);
}

export const isSecretPath = memoized(hasSecretName);

const isProtectedPath = memoized((path) => PROTECTED.test(path));

export function isSensitivePath(path: string): boolean {
  return hasSecretName(path) || PROTECTED.test(path);
}

/** Keys, credentials and the like, and Assent's own store, which holds copies of files and conversations. */
export function isSecret(path: FilePath, places: Places): boolean {
  if (hasName(path, isSecretPath, places.sensitiveLinks, places)) return true;
  return inStore(path.real, places) && !isOwnSkill(path.real, places);
}

/** Whatever sets policy, or runs code later by itself. */
export function isProtected(path: FilePath, places: Places): boolean {
  const links = [...places.sensitiveLinks, ...places.settingsLinks];
  return hasName(path, isProtectedPath, links, places) || inStore(path.real, places);
}

/** With `.vscode` a link to `config`, `config/tasks.json` is also `.vscode/tasks.json`. */
function hasName(
  { spelled, real }: FilePath,
  fits: (path: string) => boolean,
  links: readonly FilePath[],
  places: Places,
): boolean {
  if (fits(real) || (spelled !== real && fits(spelled))) return true;
  return links.some((link) => {
    const rest = below(link.real, real, places.ignoresCase);
    return rest !== undefined && fits(join(link.spelled, rest));
  });
}

function inStore(path: string, places: Places): boolean {
  return below(places.store.real, path, places.ignoresCase) !== undefined;
}

export function touchesSecret(effect: FileEffect, places: Places): boolean {
  return !effect.namesOnly && isSecret(effect.path, places);
}
