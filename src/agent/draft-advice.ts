import { type BackEnd, bestBackEnd } from "../policy/modes";
import { hasOwnLoopback } from "../sandbox/portable/settings";

const REVIEW =
  "The user's own files change only when they apply the draft. They review it once, after your final answer, with your commits and the exit codes of your last checks. So run your final checks without a pipe, and do not say that their files have changed.";
const OWN_LOOPBACK =
  "localhost is the draft's own: reach your servers with curl, not web_fetch. The user can open one that runs as a background job.";
const LEAVING =
  "A command that needs more of the host may ask, and then runs outside the sandbox on the draft's files. Give it a call of its own, and set uncontained if it failed inside.";
const IN_A_COPY = [
  "The copy has the user's uncommitted and git-ignored files, and its own git state. Your file tools work on it, whichever of the two paths you give them.",
  "Commands start in the copy, which lies at another path than the workspace. Use relative paths in them: one that names the workspace's path may be refused, or find no file there.",
  REVIEW,
];

const ADVICE: Record<BackEnd, readonly string[]> = {
  overlay: [
    "You work in a draft: a private copy of the workspace, at its usual path, in a sandbox.",
    "The copy has the user's uncommitted and git-ignored files, and its own git state, /tmp, processes and localhost. Your file tools, commands and background jobs all share them.",
    REVIEW,
    OWN_LOOPBACK,
    "Installs, other hosts, git's remotes and programs such as gh, ssh and docker work in the sandbox, in any pipeline or script. Each use may wait for the user's approval, and you are told of each that is refused. A container's mounts show the real workspace, not the draft.",
    `${LEAVING} sudo does not work.`,
    "Secret files such as .env, and restricted ones, are not in the copy. A link stands for each, which commands in the sandbox cannot open.",
  ],
  portable: [
    "You work in a draft: a private copy of the workspace, in a sandbox.",
    ...IN_A_COPY,
    "For temporary files use $TMPDIR, not /tmp.",
    hasOwnLoopback(process.platform)
      ? OWN_LOOPBACK
      : "Nothing in the sandbox can listen on a port or reach localhost. Run a server, and what uses it, with uncontained.",
    "Installs and other hosts work in the sandbox. Each use may wait for the user's approval, and you are told of each that is refused.",
    `${LEAVING} That goes for git's remotes and for programs such as gh, ssh and docker.`,
    "Secret files such as .env, and restricted ones, are not in the copy. Commands in the sandbox cannot open them.",
  ],
  none: [
    "You work in a draft: a private copy of the workspace. There is no sandbox.",
    ...IN_A_COPY,
    "File tools, plain file commands and local git commands run unasked. Scripts, tests, builds, installs and background jobs may ask, so run few of them.",
    "Secret files such as .env, and restricted ones, are not in the copy. A call that names one asks, and uses the real file.",
    ...(process.platform === "win32"
      ? [
          "A command must name such a file by its whole path in the workspace. Programs do not find it in the copy.",
          "Start the tools of a virtual environment with its python -m. Their .exe launchers would load the real sources.",
        ]
      : []),
  ],
};

/** What the model must know of the draft that it works in. */
export function draftAdvice(backEnd = bestBackEnd(process.platform)): string {
  return ADVICE[backEnd].join("\n- ");
}
