import { isSecretName } from "../policy/secret-text";
import { isComputed } from "../policy/words";

// Setting one of these changes how a program prints or logs, and never what it runs or where it writes.
const HARMLESS_TO_SET =
  /^(LC_[A-Z]+|LANG|LANGUAGE|TZ|CI|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR(_FORCE)?|DEBUG|VERBOSE|LOG_LEVEL|NODE_ENV|NODE_NO_WARNINGS|RUST_(BACKTRACE|LOG|TEST_THREADS|MIN_STACK)|CARGO_(TERM_[A-Z_]+|INCREMENTAL|BUILD_JOBS)|PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED|UTF8|FAULTHANDLER)|CGO_ENABLED|GO(OS|ARCH|MAXPROCS)|DOTNET_(NOLOGO|CLI_TELEMETRY_OPTOUT|CLI_UI_LANGUAGE)|GIT_(OPTIONAL_LOCKS|TERMINAL_PROMPT))$/;
const HARMLESS_SETTINGS = /^((GIT_|GH_)?PAGER=(cat)?|GIT_EDITOR=(true|:))$/;

const HARMLESS_TO_READ =
  /^(HOME|USERPROFILE|(OLD)?PWD|PATH|USER(NAME)?|LOGNAME|HOSTNAME|SHELL|EDITOR|OS(TYPE)?|BASH_VERSION|BASHPID|PIPESTATUS|EPOCHSECONDS|TE?MP(DIR)?|VIRTUAL_ENV|CONDA_PREFIX|GO(PATH|ROOT|BIN)|(JAVA|CARGO|RUSTUP|ANDROID)_HOME|XDG_[A-Z]+_(HOME|DIR)|NODE_PATH|PYTHONPATH|PORT|DISPLAY)$/;

// The shell itself acts on these, or has them exported on most machines.
const SPECIAL =
  /^(PATH|HOME|IFS|CDPATH|(OLD)?PWD|ENV|SHELL|SHELLOPTS|BASH.*|GLOB.*|EXECIGNORE|PS\d|PROMPT_COMMAND|POSIXLY_CORRECT|TMPDIR|FUNCNEST|OPTIND|S?RANDOM|SECONDS|HIST.*|DIRSTACK|PIPESTATUS|LINENO|E?UID|PPID|GROUPS|TEXTDOMAIN.*|_)$/;
const USUALLY_EXPORTED = /^((LD|DYLD|GIT|GH|XDG|SSH)_.*|.*(PAGER|_PROXY|_OPTIONS|PATH|_HOME)|EDITOR|VISUAL)$/i;

export function isHarmless(name: string, value: string): boolean {
  // A locale or a time zone with a slash at its start, or dots, names a file.
  const plainValue = !isComputed(value) && !/^:?\/|\.\./.test(value);
  return (HARMLESS_TO_SET.test(name) && plainValue) || HARMLESS_SETTINGS.test(`${name}=${value}`);
}

/** Whether reading a variable that the line did not set may reveal a secret. */
export function mayBeSecret(name: string): boolean {
  if (HARMLESS_TO_READ.test(name) || HARMLESS_TO_SET.test(name)) return false;
  return name !== name.toLowerCase() || name in process.env || isSecretName(name) || name.endsWith("_proxy");
}

export function steersTheShell(name: string): boolean {
  return SPECIAL.test(name);
}

/** Whether a plain assignment may reach the programs that follow it. */
export function mayBeExported(name: string): boolean {
  return name in process.env || USUALLY_EXPORTED.test(name);
}
