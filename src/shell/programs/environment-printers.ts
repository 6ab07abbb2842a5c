import { bareName } from "../../policy/run-match";
import type { Call } from "../call";

/** Build tools, each with the words that make it print its environment. */
const PRINTERS: readonly (readonly [program: RegExp, words: RegExp])[] = [
  [/^g?make$/, / (-[bBdeikLmnqrRsStvw]*p|--print(-d\S*|-)? )/],
  [/^(npm|pnpm|yarn|bun)$/, /^( -\S+)*( (run|run-script|rum|urn))?( -\S+)* env( -\S+)* $/],
  [/^just$/, / --evaluate /],
  [/^mise$/, /^ (env|e|set) /],
  [/^(mvn|mvnw)$/, / (-X|--debug|help:(system|effective-settings|evaluate)) /],
  [/^(gradle|gradlew)$/, / (-d|--debug|(\S*:)?properties) /],
  [/^(dotnet|msbuild)$/, / (--?|\/)(v|verbosity)[ :=](diag|d |detailed)|[:;]verbosity=diag| (--?|\/)getProperty/i],
  [/^xcodebuild$/, / -showBuildSettings /],
  [/^cmake$/, / (-E environment|--system-information|--trace-expand) /],
  [/^(bazel|bazelisk)$/, / client-env /],
  [/^tox$/, /^ (config|c) | --showconfig | -v{2,} /],
  [/^ant$/, / -(d|debug|diagnostics) /],
];

export function noteEnvironment({ words, findings }: Call): void {
  const name = bareName(words[0]!);
  const printing = PRINTERS.find(([program]) => program.test(name))?.[1];
  if (printing?.test(` ${words.slice(1).join(" ")} `)) findings.environment();
}
