import type { Call } from "../call";
import type { Table } from "../program";
import { DESTRUCTIVE, EXACT, group, NAMED } from "./group";
import { check, forceMatching, install, wholeLine } from "./toolchain/checks";
import { runFile, runner } from "./toolchain/runners";
import { withoutOverrides } from "./toolchain/scripts";

// Swift and Dart.

const PASSED_ON = "-Xswiftc -Xcc -Xcxx -Xlinker --toolchain --toolset --sdk";

const PACKAGE = {
  data: `${PASSED_ON} -c --configuration --filter --skip --product --target -j --jobs`,
  mentions: "--scratch-path --build-path",
  writes: "--xunit-output",
  enters: "--package-path",
  forces: `${PASSED_ON} --disable-sandbox`,
};

const BUILD_ACTION = /^(build|test|analyze|build-for-testing|test-without-building)$/;
const HARMLESS_SETTING = /^(CODE_SIGNING_(ALLOWED|REQUIRED)|ONLY_ACTIVE_ARCH)=(YES|NO)$|^CODE_SIGN_IDENTITY=-?$/;

/** Many of its options are actions of their own, such as `-exportArchive`, so only listed ones make a check. */
function runXcodebuild(call: Call): void {
  const words = call.operands.filter((word) => !HARMLESS_SETTING.test(word));
  const actions = withoutOverrides(call, words);
  const building = actions.filter((action) => action !== "clean");
  const isPlain = call.parsed.options.every(
    ({ role, name }) => role !== "unlisted" || /^-(only|skip)-testing:/.test(name),
  );
  const onlyCleans = building.length === 0 && actions.length > 0;
  if (isPlain && !onlyCleans && building.every((action) => BUILD_ACTION.test(action))) call.power = "@checks";
  wholeLine(call);
}

const PUB = group({ publish: DESTRUCTIVE, "get add upgrade": install({ needs: "network" }), "global run": EXACT });

export const SWIFT: Table = {
  swift: {
    ...NAMED,
    prints: "--version",
    ordered: true,
    operands: ["mentions"],
    data: "-e",
    forces: "-e",
    refine: runFile,
    commands: {
      "build test": check(PACKAGE),
      format: check(),
      run: PACKAGE,
      "package package-registry sdk": group({ publish: DESTRUCTIVE, plugin: EXACT }),
      repl: EXACT,
    },
    examples: {
      "swift test --filter A": "@checks",
      "swift build -Xswiftc -load-plugin-executable": "forced -Xswiftc",
      "swift a.swift": "run(swift a.swift *)",
      "swift package resolve": "run(swift package resolve *)",
    },
  },
  swiftc: check({
    writes: "-o",
    refine: (call) => forceMatching(call, /^(@|-X|-load|-tools-directory|-use-ld|-ld-path|-driver-use)|^-.*plugin/),
    examples: { "swiftc -typecheck a.swift": "@checks", "swiftc -use-ld=regen a.swift": "forced -use-ld=regen" },
  }),
  "swiftlint swift-format": check({ writes: "--output", examples: { "swiftlint lint --strict": "@checks" } }),
  xcodebuild: {
    ...NAMED,
    flags: "-quiet -verbose -json -list -alltargets -showBuildSettings -showdestinations -version",
    data: `-scheme -target -configuration -destination -arch -testPlan -only-testing -skip-testing -jobs
      -enableCodeCoverage -parallel-testing-enabled`,
    mentions: "-project -workspace -sdk -derivedDataPath -resultBundlePath",
    refine: runXcodebuild,
    examples: {
      "xcodebuild -scheme A -destination 'name=a b' clean test -only-testing:A/B CODE_SIGNING_ALLOWED=NO": "@checks",
      "xcodebuild -scheme A archive": "exact",
      "xcodebuild -exportArchive": "exact",
      "xcodebuild build CC=regen": "forced CC=regen",
    },
  },
  xcrun: runner({
    data: "--sdk -sdk",
    examples: { "xcrun --sdk macosx swift build": "@checks", "xcrun simctl list": "run(xcrun simctl list *)" },
  }),
  "dart flutter": {
    ...NAMED,
    ordered: true,
    operands: ["mentions"],
    refine: runFile,
    commands: {
      "test analyze format fix build": check({ data: "-n --name --plain-name -t --tags" }),
      compile: check({ writes: "-o --output" }),
      run: { data: "-d", ordered: true, refine: runFile },
      "pub packages": PUB,
    },
    examples: {
      "flutter test": "@checks",
      "dart run a.dart": "run(dart run a.dart *)",
      "dart pub publish": "forced publish",
    },
  },
};
