import { HOST_PROGRAMS } from "../policy/host-programs";
import { bareName } from "../policy/run-match";
import { namesIn, parseWords } from "./options";
import type { Program } from "./program";

const ASKING = "--version --help";
/**
 * These answer before they read anything of the project. Left out are tools that a project can replace or extend, as it
 * can yarn, pnpm, cargo, go, mvn, gradle, pytest and most tools from npm.
 */
const SELF_CONTAINED = `gh glab docker podman nerdctl kubectl helm aws gcloud az terraform tofu kind minikube k3d doctl
  hcloud rclone rsync ollama node npm deno bun python python3 pip pip3 uv uvx pipx ruff ruby perl php java
  javac make cmake ninja just gcc g++ cc clang clang++ shellcheck shfmt sqlite3 psql mysql redis-cli pg_dump nix brew apt
  apt-get systemctl journalctl`;
/** With `--help` after a subcommand, these print that subcommand's help. */
const EXPLAINS_COMMANDS = "gh glab docker podman kubectl helm";

/** Whether these words only make an installed tool print its version or its help. */
export function onlyPrints(words: readonly string[], program: Program): boolean {
  const last = words.at(-1)!;
  if (words.length === 2 && namesIn(program.prints ?? (program.power === "known" ? ASKING : undefined)).includes(last))
    return true;
  if (!namesIn(ASKING).includes(last)) return false;
  if (words.length === 2) return namesIn(SELF_CONTAINED).includes(words[0]!);
  if (last !== "--help" || !namesIn(EXPLAINS_COMMANDS).includes(words[0]!)) return false;
  return parseWords(words, program, program.power!).path.length === words.length - 1;
}

/** Whether any other program is only asked about itself. It may run anything for that, but needs no host. */
export function seemsToAsk([program = "", ...args]: readonly string[]): boolean {
  return (
    namesIn(ASKING).includes(args.at(-1) ?? "") &&
    args.slice(0, -1).every((word) => /^\w[\w./:-]*$/.test(word)) &&
    !HOST_PROGRAMS.includes(bareName(program))
  );
}
