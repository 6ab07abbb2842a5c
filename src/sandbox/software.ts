import { existsSync, statSync } from "node:fs";
import { realPathOf } from "../base/files";
import { listingOf, type Listing } from "../paths/listings";
import { below, join, nameOf, parentOf } from "../policy/places";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store"];

/** What programs need of /etc. The rest may hold passwords, and root owns it. */
const SETTINGS =
  /^(alternatives|ld\.so\.(cache|conf)|ld-musl.*|passwd|group|nsswitch\.conf|hosts|localtime|timezone|os-release|debian_version|protocols|services|mime\.types|fonts|terminfo|crypto-policies|java.*|maven|python3.*|perl|php|R|mono|texmf|clang)$/;
const CERTIFICATES = [
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "pki/ca-trust",
  "pki/tls/openssl.cnf",
  "ca-certificates/extracted",
];

const DATA_FOLDERS = "fnm pnpm uv/python uv/tools pipx virtualenvs mise gem".split(" ");
const CACHES = "pip uv pypoetry pre-commit go-build node node-gyp pnpm yarn deno ms-playwright".split(" ");
/** Below the home folder. Where credentials lie beside a cache, only the cache is named. */
const TOOLCHAINS = [
  ...[".nvm", ".volta", ".fnm", ".bun", ".deno", ".npm/_cacache", ".npm/_npx", ".yarn/berry/cache", ".pnpm-store"],
  ...[".pyenv", ".virtualenvs", ".conda/envs", ".rustup", ".cargo/bin", ".cargo/registry", ".cargo/git", "go/pkg"],
  ...[".m2/repository", ".m2/wrapper", ".gradle/caches", ".gradle/wrapper", ".gradle/jdks", ".sdkman/candidates"],
  ...[".rbenv", ".rvm", ".gem/ruby", ".asdf", ".nuget/packages", ".pub-cache/hosted", ".ghcup", ".opam"],
  ...DATA_FOLDERS.map((name) => `.local/share/${name}`),
  ...CACHES.map((name) => `.cache/${name}`),
];
/** Below the home folder, what package managers download. It can be large, and a project's files may link to it. */
const DOWNLOADS = [
  ...[".npm/_cacache", ".yarn/berry/cache", ".bun/install/cache", ".local/share/pnpm/store", ".local/share/uv/python"],
  ...[".cargo/registry", ".cargo/git", "go/pkg", ".m2/repository", ".m2/wrapper", ".gradle/caches", ".gradle/wrapper"],
  ...["pip", "uv", "pypoetry", "go-build", "yarn"].map((name) => `.cache/${name}`),
];
/** Variables that move a toolchain, and the folders to take from there. */
const MOVED_TOOLCHAINS: Readonly<Record<string, readonly string[]>> = {
  CARGO_HOME: ["bin", "registry", "git"],
  GOPATH: ["pkg"],
  GRADLE_USER_HOME: ["caches", "wrapper", "jdks"],
  ...Object.fromEntries(
    "RUSTUP_HOME PYENV_ROOT NVM_DIR VOLTA_HOME PNPM_HOME JAVA_HOME GOROOT GOMODCACHE GOCACHE DOTNET_ROOT ANDROID_HOME VIRTUAL_ENV CONDA_PREFIX UV_CACHE_DIR"
      .split(" ")
      .map((name) => [name, [""]]),
  ),
};
/** They choose a version or a registry. The sandbox gets copies without credentials. */
const TOOL_SETTINGS = [".tool-versions", ".config/mise/config.toml", ".config/git/ignore"];

/** With one of these beside `bin`, the folder is an installation and nothing else. */
const INSTALLATION_MARKS = ["pyvenv.cfg", "conda-meta", "jmods", "pkg/tool", "Cellar"];
const PREFIX_PARTS = ["lib", "lib64", "libexec", "include", "share"];
/** WSL puts Windows' own PATH here. */
const WINDOWS_DRIVE = /^\/mnt\/[a-z]\//;

export interface Software {
  /** Read-only. */
  readonly system: readonly string[];
  /** Tools lock and fill their caches, so these take writes, which are thrown away. */
  readonly toolchains: readonly string[];
  /** Caches that are better kept on disk, as long as the draft is. */
  readonly downloads: readonly string[];
  readonly settings: readonly string[];
}

/** The places that a contained command may see besides the workspace. Not all of them exist. */
export function softwareOf(home: string, roots: readonly string[], variables: NodeJS.ProcessEnv): Software {
  const settings = listingOf("/etc").entries.filter(({ name }) => SETTINGS.test(name));
  const movedBy = (names: readonly string[]): string[] =>
    names.flatMap((name) => {
      const folder = variables[name];
      return folder?.startsWith("/") ? MOVED_TOOLCHAINS[name]!.map((part) => join(folder, part)) : [];
    });
  const searched = [...new Set(variables.PATH?.split(":"))]
    .filter((folder) => folder.startsWith("/") && !WINDOWS_DRIVE.test(folder))
    .map((folder) => folder.replace(/(?<!^)\/+$/, ""));
  const cargo = variables.CARGO_HOME ?? join(home, ".cargo");
  return {
    system: [
      ...SYSTEM,
      ...runtimeOf(home),
      ...settings.map(({ path }) => path),
      ...CERTIFICATES.map((name) => `/etc/${name}`),
    ],
    toolchains: [
      ...TOOLCHAINS.map((name) => join(home, name)),
      ...movedBy(Object.keys(MOVED_TOOLCHAINS)),
      ...roots.flatMap(venvsIn).flatMap((venv) => pythonOf(venv, home)),
      ...searched.flatMap((folder) => [folder, ...prefixOf(folder, home), ...linkedFrom(folder, home)]),
    ],
    downloads: [
      ...DOWNLOADS.map((name) => join(home, name)),
      ...movedBy(["CARGO_HOME", "GOPATH", "GRADLE_USER_HOME", "GOMODCACHE", "GOCACHE", "UV_CACHE_DIR"]).filter(
        (folder) => nameOf(folder) !== "bin",
      ),
    ],
    settings: [...TOOL_SETTINGS.map((name) => join(home, name)), join(cargo, "config.toml"), join(cargo, "config")],
  };
}

/** What runs the sandbox's supervisor. Electron keeps its libraries beside it, or on macOS anywhere in the outermost app. */
function runtimeOf(home: string): string[] {
  const folder = parentOf(process.execPath);
  const app = /^.*?\.app(?=\/Contents\/)/.exec(folder)?.[0];
  return process.versions.electron ? [app ?? folder] : [process.execPath, ...prefixOf(folder, home)];
}

/** The virtual environments at the top of a workspace folder, and those of the packages there. */
function venvsIn(root: string): string[] {
  const places = listingOf(root).entries.flatMap(({ path }) => [path, join(path, ".venv"), join(path, "venv")]);
  return places.filter((place) => existsSync(join(place, "pyvenv.cfg")));
}

/** The workspace chooses where the link leads, so it opens only what has Python's standard library beside it. */
function pythonOf(venv: string, home: string): string[] {
  const program = realPathOf(join(venv, "bin/python")) ?? venv;
  const bin = parentOf(program);
  return existsSync(join(parentOf(bin), `lib/${nameOf(program)}/os.py`)) ? [bin, ...prefixOf(bin, home)] : [];
}

const linkedByListing = new WeakMap<Listing, string[]>();

/** Where the links in a folder on the PATH lead, as from /usr/local/bin/node to /opt/node. */
function linkedFrom(folder: string, home: string): string[] {
  const listing = listingOf(folder);
  if (!linkedByListing.has(listing)) {
    const targets = listing.notable.flatMap(({ kind, path }) => (kind === "link" && realPathOf(path)) || []);
    const programs = targets.filter((path) => !SYSTEM.some((top) => below(top, path)) && isProgram(path));
    const places = programs.flatMap((path) => [path, ...prefixOf(parentOf(path), home)]);
    linkedByListing.set(listing, [...new Set(places)]);
  }
  return linkedByListing.get(listing)!;
}

function isProgram(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats !== undefined && stats.isFile() && (stats.mode & 0o111) !== 0;
}

/** What the programs in a folder on the PATH load. A project's own `bin` does not open the rest of that project. */
function prefixOf(folder: string, home: string): string[] {
  const prefix = parentOf(folder);
  if (nameOf(folder) === ".bin" && nameOf(prefix) === "node_modules") return [prefix];
  if (!/^s?bin$/.test(nameOf(folder)) || below(prefix, home) !== undefined) return [];
  // Its `share` is where programs keep personal data.
  if (prefix === join(home, ".local")) return [join(prefix, "lib")];
  const isInstallation =
    prefix.startsWith("/opt/") || INSTALLATION_MARKS.some((mark) => existsSync(join(prefix, mark)));
  return isInstallation ? [prefix] : PREFIX_PARTS.map((part) => join(prefix, part));
}
