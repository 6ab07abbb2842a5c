import { isSecretName, secretsIn, secretValues } from "../policy/secret-text";
import { mayBeSecret } from "../shell/variables";

/** A list of what may pass, since a secret can have any name. */
const FOR_TOOLCHAINS =
  /^((NODE|NVM|FNM|VOLTA|PNPM|COREPACK|BUN|DENO|PYENV|CONDA|UV|RUSTUP|CARGO|RBENV|GEM|ASDF|MISE|SDKMAN|JAVA|MAVEN|GRADLE|DOTNET|CMAKE|PKG_CONFIG|NIX)_\w+|PYTHON\w+|RUST\w*FLAGS|GO(FLAGS|CACHE|MODCACHE|TOOLCHAIN|WORK)|CC|CXX|AR|(C|CXX|CPP|LD|MAKE)FLAGS|(LD_LIBRARY_|LIBRARY_|C|CLASS)PATH)$/;
/** They name what is not there. */
const OF_THE_HOST = /^(DISPLAY|XDG_RUNTIME_DIR|TE?MP(DIR)?|NODE_CHANNEL_\w+)$/;
const USER_IN_URL = /:\/\/[^\s/]+@/;

/** The variables that a contained command inherits. */
export function containedVariables(inherited: NodeJS.ProcessEnv, home: string): NodeJS.ProcessEnv {
  const secrets = secretValues(inherited);
  const kept = Object.entries(inherited).filter(([name, value = ""]) => {
    const isKnown = (name !== name.toLowerCase() && !mayBeSecret(name)) || FOR_TOOLCHAINS.test(name);
    if (!isKnown || OF_THE_HOST.test(name) || isSecretName(name)) return false;
    if (name === "PATH") return true;
    return !USER_IN_URL.test(value) && secretsIn(value).length === 0 && !secrets.some((each) => value.includes(each));
  });
  return { ...Object.fromEntries(kept), HOME: home, PYTHONDONTWRITEBYTECODE: "1" };
}
