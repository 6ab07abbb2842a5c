import type { GitRefs } from "../../../paths/git-refs";
import { runsUnknownCode, type Effect } from "../../../policy/effects";
import type { Call } from "../../call";

const PLAIN_OPTION = /^(-[Cuqv]|--(no-pager|set-upstream|quiet|verbose|(no-)?progress|porcelain))$/;
/** No pattern, revision or ref of another kind. */
const BRANCH = /^(?!(refs|heads|tags|remotes)\/|(\w+_)?HEAD$|tag$|.*\.\.)\w[\w./+#@=-]{0,200}$/;
const VERSION = /^v?\d+(\.|$)/i;
const IS_OFF = /^(false|no|off|0|check)$/i;

/** Tells whether another part of the line may change what a push sends, or where to. */
type Interferes = (effect: Effect) => boolean;

const gitRuns =
  (commands: RegExp): Interferes =>
  (effect) =>
    effect.kind === "run" &&
    !effect.understood &&
    effect.bareWords[0] === "git" &&
    effect.bareWords.some((word) => commands.test(word));
const isUnforeseen: Interferes = (effect) => runsUnknownCode(effect) && !("family" in effect && effect.family);
const makesTag = gitRuns(/^tag$|tags\//);
const fetchesTag = gitRuns(/^(fetch|remote)$/);
const movesHead = gitRuns(/^(checkout|switch|branch|stash|worktree)$/);

/** Puts a push in `@pull-request` if all that it can do is to add commits to branches other than the default one. */
export function judgeTopicPush(call: Call): void {
  const refs = call.findings.refsAt(call.folder);
  if (!refs || !call.parsed.options.every(({ name }) => PLAIN_OPTION.test(name))) return;
  const [named, ...refspecs] = call.operands;
  const current = refs.currentBranch;
  const keys = [`branch.${current}.pushremote`, "remote.pushdefault", `branch.${current}.remote`];
  const implied = keys.flatMap((key) => refs.setting(key));
  const remotes = named !== undefined ? [named] : implied.length > 0 ? implied : ["origin"];
  if (!remotes.every((remote) => isRemote(call, refs, remote) && isAtForge(refs, remote) && !sendsMore(refs, remote)))
    return;
  const modes = refs.setting("push.default");
  if (refspecs.length === 0 && modes.includes("matching")) return;
  const goesUpstream = refspecs.length === 0 || modes.some((mode) => mode === "upstream" || mode === "tracking");

  const interfering = [makesTag];
  for (const refspec of refspecs.length > 0 ? refspecs : ["HEAD"]) {
    const [from = "", to, ...rest] = refspec.split(":").map(shortName);
    const source = from === "HEAD" ? current : from;
    if (rest.length > 0 || source === undefined || !BRANCH.test(source)) return;
    if (refs.has(`refs/tags/${source}`) || refs.isSymbolic(`refs/heads/${source}`)) return;
    const upstream = goesUpstream ? refs.setting(`branch.${source}.merge`).map(shortName) : [];
    const isTopic = (branch: string): boolean =>
      BRANCH.test(branch) && !remotes.some((remote) => refs.isDefault(remote, branch));
    if (!(to === undefined ? [source, ...upstream] : [to]).every(isTopic)) return;
    if (to === undefined && (from === "HEAD" || goesUpstream)) interfering.push(isUnforeseen, movesHead);
    if (from === "HEAD" || refs.has(`refs/heads/${source}`)) continue;
    // The line may yet make a tag of that name.
    if (VERSION.test(source)) return;
    interfering.push(isUnforeseen, fetchesTag);
  }
  call.power = "@pull-request";
  call.leavesFamilyBeside = (effect) => interfering.some((each) => each(effect));
}

function shortName(ref: string): string {
  return ref.replace(/^refs\/heads\//, "");
}

/** A push to another service, such as Heroku, deploys. */
function isAtForge(refs: GitRefs, remote: string): boolean {
  const hostOf = (name: string): string | undefined =>
    /^(?:\w+:\/\/)?(?:[^@/]*@)?([^:/]+)[:/]/.exec(refs.setting(`remote.${name}.url`)[0] ?? "")?.[1];
  return remote === "origin" || (hostOf(remote) !== undefined && hostOf(remote) === hostOf("origin"));
}

/** Git takes a name that no remote has for a path. */
function isRemote(call: Call, refs: GitRefs, name: string): boolean {
  if (refs.setting(`remote.${name}.url`).length > 0) return true;
  const places = name === "origin" ? [name, `${name}.git`].map((each) => call.locate(each)) : [undefined];
  return places.every((place) => place && !place.stats && !call.findings.hasMade(place.real));
}

/** Settings that add refs, tags, options or other repositories to each push, or keep refs where they cannot be read. */
function sendsMore(refs: GitRefs, remote: string): boolean {
  const keys = `remote.${remote}.push remote.${remote}.mirror push.followtags push.pushoption push.recursesubmodules submodule.recurse`;
  return (
    keys.split(" ").some((key) => refs.setting(key).some((value) => !IS_OFF.test(value))) ||
    refs.setting("extensions.refstorage").includes("reftable")
  );
}
