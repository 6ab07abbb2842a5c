// They are bash, since starting Node would take longer than all the rest of a call.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { OWN_FOLDER, SERVICE_PORTS } from "../../../sandbox/inside";

export const STAND_IN_FOLDER = `${OWN_FOLDER}/bin`;
/** What git's remote helper calls itself to the host. */
export const GIT_TRANSPORT = "git-transport";
/** The variables that host programs obey. A call's own are decided with its words, and no other reaches the host. */
export const VARIABLE_PREFIXES =
  "GH_ GITHUB_ GLAB_ GITLAB_ DOCKER_ COMPOSE_ BUILDKIT_ KUBE HELM_ AWS_ CLOUDSDK_ AZURE_".split(" ");

/**
 * Bash cannot half close a socket, so a call has a connection for each stream. That of the call itself brings back
 * messages that end in a null: `E` with error output, `I` to ask for the input, and `X` with the exit code.
 */
const STAND_IN = `
host=/dev/tcp/127.0.0.1/${SERVICE_PORTS.program} id=$$-$RANDOM$RANDOM code=126 variables=()
for name in ${VARIABLE_PREFIXES.map((prefix) => `\${!${prefix}@}`).join(" ")}; do variables+=("$name=\${!name}"); done
exec {output}<>$host {call}<>$host || exit $code
echo "$id output" >&$output
{ echo "$id call"; printf '=%s\\0' "\${0##*/}" "$(pwd -P)" $# "$@" "\${variables[@]}"; printf '\\0'; } >&$call
command -p cat <&$output {call}>&- &
printer=$!
exec {output}>&-
while IFS= read -r -d '' message <&$call; do
  case $message in
    E*) printf %s "\${message:1}" >&2 ;;
    I) { echo "$id input"; exec cat; } <&0 >$host {call}>&- 2>/dev/null & feeder=$! ;;
    X*) code=\${message:1}; break ;;
  esac
done
[ -z "$feeder" ] || kill $feeder 2>/dev/null
wait $printer
exit $code
`;

/** See gitremote-helpers(7). Git runs in the sandbox, with the draft's hooks, and only refs and packs cross over. */
const REMOTE_HELPER = `
set -o pipefail
remote=$1 address=$2 options=()
common=$(git rev-parse --path-format=absolute --git-common-dir)
host() { ${STAND_IN_FOLDER}/${GIT_TRANSPORT} "$1" $$ "$common" "$remote" "$address" "\${@:2}"; }
unable() { echo "Git cannot pass on $1 from the sandbox. Run it with uncontained: true." >&2; exit 1; }
declare -A local_tips
while read -r hash name; do local_tips[$name]=$hash; done < <(git for-each-ref --format='%(objectname) %(refname)' refs/heads)
while read -r command first second; do
  case "$command $first" in
    "capabilities ") printf 'fetch\\npush\\noption\\n\\n' ;;
    "option cas" | "option dry-run") options+=("$first=$second"); echo ok ;;
    "option push-option" | "option atomic") unable "$first" ;;
    "option depth" | "option deepen"*)
      # A whole repository simply stays whole.
      [ "$(git rev-parse --is-shallow-repository)" = false ] || unable "a change of depth"
      echo unsupported ;;
    option*) echo unsupported ;;
    "list for-push")
      # Nothing is asked of the remote before the push is decided. Where git would see nothing to do, the remote must say.
      git for-each-ref --format='%(objectname) %(refname)' "refs/remotes/$remote/" | while read -r hash name; do
        name=refs/heads/\${name#refs/remotes/"$remote"/}
        [ "\${local_tips[$name]}" != "$hash" ] || hash=?
        [ "$name" = refs/heads/HEAD ] || echo "$hash $name"
      done
      echo ;;
    "list ") host list </dev/null || exit; echo ;;
    fetch*)
      wanted=("$first $second")
      while read -r command line && [ -n "$command" ]; do wanted+=("$line"); done
      printf '%s\\n' "\${wanted[@]}" | host fetch | git index-pack --stdin >/dev/null || exit
      echo ;;
    push*)
      updates=() tips=()
      while [ -n "$first" ]; do
        source=\${first%%:*} hash=
        [ -z "\${source#+}" ] || { hash=$(git rev-parse --verify "\${source#+}") || exit; tips+=("$hash"); }
        updates+=("\${source%%[^+]*}$hash:\${first#*:}")
        read -r command first second
        [ "$command" = push ] || first=
      done
      { [ \${#tips[@]} = 0 ] || printf '%s\\n' "\${tips[@]}"; git for-each-ref --format='^%(objectname)' "refs/remotes/$remote/"; } |
        git pack-objects -q --revs --stdout | host push "\${options[@]}" "\${updates[@]}" || exit
      echo ;;
    *) exit ;;
  esac
done
`;

/** `folder` is the one that the sandbox sees as its own. */
export function writeStandIns(folder: string, programs: readonly string[], bash: string): void {
  const at = (name: string): string => path.join(folder, path.relative(OWN_FOLDER, STAND_IN_FOLDER), name);
  mkdirSync(at(""), { recursive: true });
  writeFileSync(at(GIT_TRANSPORT), `#!${bash} -p${STAND_IN}`, { mode: 0o755 });
  writeFileSync(at("git-remote-assent"), `#!${bash} -p${REMOTE_HELPER}`, { mode: 0o755 });
  for (const program of programs) symlinkSync(GIT_TRANSPORT, at(program));
}
