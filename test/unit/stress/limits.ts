import { mkdirSync } from "node:fs";
import which from "which";
import type { Cli } from "../cli/cli";

export const PAGE = 4096;

// A test may put another one on the PATH.
const BWRAP = [
  which.sync("bwrap", { nothrow: true }) ?? "bwrap",
  "--die-with-parent",
  "--unshare-user",
  "--dev-bind",
  "/",
  "/",
];
const ON_SMALL_DISK = `disk=$1 real=$2 free=$3; shift 3
cp -a "$real/." "$disk" && head -c "$free" /dev/zero > "$disk/.free" || exit 99
cat /dev/zero > "$disk/.filler" 2> /dev/null
rm "$disk/.free"
cd "$PWD" && "$@"
code=$?
rm "$disk/.filler" && find "$real" -mindepth 1 -delete && cp -a "$disk/." "$real" && exit $code`;

async function runThrough(cli: Cli, wrapper: string[], args: string[]) {
  const { program } = cli;
  cli.program = [...wrapper, ...program];
  return cli.run(...args).finally(() => (cli.program = program));
}

/** Runs the command with `folder` on a private volume that has this many pages free. The result is copied back. */
export function withFreePages(cli: Cli, folder: string, pages: number, ...args: string[]) {
  const real = cli.home.path("real");
  mkdirSync(real, { recursive: true });
  const mounts = ["--bind", folder, real, "--size", String(4096 * PAGE), "--tmpfs", folder];
  const script = ["sh", "-c", ON_SMALL_DISK, "sh", folder, real, String(pages * PAGE)];
  return runThrough(cli, [...BWRAP, ...mounts, ...script], args);
}

/** Runs the command as a user whom file modes bind, even where the tests run as root. */
export function asOrdinaryUser(cli: Cli, ...args: string[]) {
  return runThrough(cli, [...BWRAP, "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL"], args);
}
