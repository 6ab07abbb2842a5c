/**
 * The programs that need the person's credentials. In the sandbox each is a stand-in, which has its call decided and run
 * on the host. Git's remote commands reach the host through a remote helper instead.
 */
export const HOST_PROGRAMS: readonly string[] = [
  "gh",
  "glab",
  "ssh",
  "docker",
  "podman",
  "kubectl",
  "helm",
  "aws",
  "gcloud",
  "gsutil",
  "az",
];

/** Any other first word may be an alias or an extension, which can run anything. */
const FORGE_COMMAND =
  /^(api|auth|cache|ci|gist|issue|label|mr|org|pipeline|pr|project|release|repo|ruleset|run|search|secret|snippet|status|variable|version|workflow)$/;
/** They run git in the local repository, or write files there. */
const WORKS_LOCALLY =
  /^((pr|mr) (checkout|co)|repo (?!(view|list|ls)$).*|gist (clone|edit)|issue develop|\w+ (download|artifact)|auth (?!status$).*)$/;
const DELETES_BRANCH = /^(--delete-branch|-[a-z]*d)/;
const ASKS_ONLY = /^(--version|--help|-h)$/;
/**
 * They sign in, load a program or settings that a draft may have written, or open a port that the sandbox cannot reach.
 * A Compose file can mount any folder of the host, and reads `.env`.
 */
const NEEDS_MORE =
  /^(login|logout|configure|plugin|compose|stack|bake|kube|port-forward|--(kubeconfig|post-renderer|config|flags-file)(=.*)?)$/s;
const SSH_OPTION = /^-[46AaCfGgKkMNnqsTtVvXxYy]*[DEFILRw]/;
const SSH_SETTING = /^(-[^o]*o)?[\s"]*(\w+(command|provider|forward)|include)["\s=]/i;

/** Whether the stand-in can serve a program that is called with these words. Any other call must leave the sandbox. */
export function canBroker([program = "", ...args]: readonly string[]): boolean {
  if (!HOST_PROGRAMS.includes(program)) return false;
  if (program === "gh" || program === "glab") return staysOnForge(args);
  const signs = program === "ssh" ? [SSH_OPTION, SSH_SETTING] : [NEEDS_MORE];
  return !args.some((word) => signs.some((sign) => sign.test(word)));
}

function staysOnForge(args: readonly string[]): boolean {
  const isRepo = (word = ""): boolean => word === "-R" || word === "--repo";
  const [command = "--help", action = "--help"] = args.filter(
    (word, at) => !/^(-R|--repo(=|$))/.test(word) && !isRepo(args[at - 1]),
  );
  if (ASKS_ONLY.test(command)) return args.length <= 1;
  if (!FORGE_COMMAND.test(command)) return false;
  if (args.length === 3 && args[2] === "--help" && /^[a-z-]+ [a-z]/.test(args.join(" "))) return true;
  if (command === "api" || command === "status") return true;
  // After another option, any later word may be the subcommand.
  if (ASKS_ONLY.test(action)) return args.length <= 2;
  if (!/^[a-z][a-z-]*$/.test(action) || WORKS_LOCALLY.test(`${command} ${action}`)) return false;
  if (command === "auth") return !args.some((word) => /^(--show-token|-[a-z]*t)/.test(word));
  return !(/^(merge|close)$/.test(action) && args.some((word) => DELETES_BRANCH.test(word)));
}
