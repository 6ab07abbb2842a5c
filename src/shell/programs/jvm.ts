import type { Call } from "../call";
import type { Table } from "../program";
import { forceUnless, forceUnlisted, NAMED } from "./group";
import { check, forceMatching, wholeLine } from "./toolchain/checks";
import { interpreter } from "./toolchain/runners";
import { isCheckName, runTargets } from "./toolchain/scripts";

/** Any other property can name a program, an agent or a repository. */
const HARMLESS_PROPERTY =
  /^(skip\w*|[\w.-]+\.skip|test|it\.test|groups|excludedGroups|(surefire\.)?failIfNo\w+|trimStackTrace|style\.color)(=|$)/;

/** Before a build, `clean` removes only what that build makes again. */
function runBuild(call: Call, isCheck: (name: string) => boolean): void {
  const targets = call.operands.filter((word) => word !== "clean");
  if (targets.length > 0) return runTargets(call, targets, isCheck);
  wholeLine(call);
}

/** Gradle takes each word of a task cut short: `pubTest` may be `publishTest`. */
function isGradleCheck(task: string): boolean {
  const start = /^[a-z]*/.exec(task.slice(task.lastIndexOf(":") + 1))![0];
  const others = ["publish", "deploy", "release", "install", "uninstall", "upload"];
  return isCheckName(task) && !others.some((verb) => verb.startsWith(start));
}

function isMavenCheck(goal: string): boolean {
  // With more than one colon, a goal names a plugin to download.
  const isPluginCheck = /^(spotless|checkstyle|pmd|spotbugs|jacoco|surefire|failsafe|compiler|fmt):\w+$/.test(goal);
  return goal.includes(":") ? isPluginCheck : goal === "package" || isCheckName(goal);
}

export const JVM: Table = {
  "gradle gradlew": {
    ...NAMED,
    flags: "-q -i -s -S -w -d",
    data: "--tests -x --exclude-task --console --warning-mode --max-workers -D --system-prop -P --project-prop",
    mentions: "-I --init-script -b --build-file -c --settings-file -g --gradle-user-home --include-build",
    enters: "-p --project-dir",
    forces: "-I --init-script -g --gradle-user-home --include-build --scan",
    refine(call) {
      forceUnless(call, "-D --system-prop -P --project-prop", HARMLESS_PROPERTY);
      runBuild(call, isGradleCheck);
    },
    examples: {
      "./gradlew clean :app:testDebugUnitTest --tests 'a.*'": "@checks",
      "./gradlew bootRun": "run(./gradlew bootRun *)",
      "gradle build publish": "forced publish",
      "gradle test -I a.gradle": "forced -I",
      "gradle test -Dorg.gradle.jvmargs=-javaagent:a": "forced -Dorg.gradle.jvmargs=-javaagent:a",
      "gradle pubTest": "run(gradle pubTest *)",
      "gradle clean": "exact",
    },
  },
  "mvn mvnw mvnd": {
    ...NAMED,
    flags: `-q -B -e -X -U -o -N -V -C -v -h -am -amd -ntp -fae -ff -fn -nsu --quiet --batch-mode --errors --debug --offline
      --update-snapshots --non-recursive --show-version --strict-checksums --version --help --also-make --fail-at-end
      --also-make-dependents --no-transfer-progress --fail-fast --fail-never --no-snapshot-updates --non-interactive`,
    data: "-D --define -pl --projects -rf --resume-from -T --threads -P --activate-profiles -b --builder --color?",
    mentions: "-f --file -s --settings -gs --global-settings -t --toolchains -gt --global-toolchains",
    writes: "-l --log-file",
    forces: "-s --settings -gs --global-settings -t --toolchains -gt --global-toolchains",
    refine(call) {
      // Maven takes a long option cut short, or after one dash.
      forceUnlisted(call);
      forceUnless(call, "-D --define", HARMLESS_PROPERTY);
      forceUnless(call, "-P --activate-profiles", /^(?!.*(release|deploy|publish))/is);
      forceMatching(call, /^(deploy(:|$)|release:)/);
      runBuild(call, isMavenCheck);
    },
    examples: {
      "./mvnw -q clean verify -pl core -am -Dtest=A": "@checks",
      "mvn install -DskipTests": "run(mvn install *)",
      "mvn test -DargLine=-javaagent:a": "forced -DargLine=-javaagent:a",
      "mvn org.other:plugin:test": "run(mvn org.other:plugin:test *)",
      "mvn test --def=argLine=a": "forced --def=argLine=a",
      "mvn deploy": "forced deploy",
    },
  },
  "sbt ant lein": {
    ...NAMED,
    flags: "-batch --batch -q",
    mentions: "-f -buildfile",
    refine(call) {
      forceUnlisted(call);
      runBuild(call, isCheckName);
    },
    examples: {
      "sbt clean test": "@checks",
      "sbt test 'eval 1'": "forced eval 1",
      "ant -lib a test": "forced -lib test",
    },
  },
  "kotlin groovy": interpreter("-e -expression", {
    data: "-e -expression",
    mentions: "-cp -classpath",
    examples: { "kotlin a.kts": "run(kotlin a.kts *)", "groovy -e 1": "exact" },
  }),
  java: interpreter("--source", {
    prints: "-version --version",
    flags: "-jar -ea -server --enable-preview -m --module",
    data: "-D -X --source --add-opens --add-modules",
    mentions: "-cp -classpath --class-path -p --module-path",
    examples: {
      "java -version": "nothing",
      "java -Xmx1g -jar a.jar b": "run(java -Xmx1g -jar a.jar *)",
      "java -javaagent:a.jar Main": "forced -javaagent:a.jar",
    },
  }),
  "javac kotlinc scalac": check({
    data: "--release -source -target -encoding",
    mentions: "-cp -classpath --class-path -sourcepath",
    writes: "-d",
    flags: "-deprecation",
    refine: (call) => forceMatching(call, /^(@|-J|-Xplugin|--?processor|-script|-e(xpression)?$)/),
    examples: { "javac -d out A.java": "writes out; @checks", "javac -processor a A.java": "forced -processor" },
  }),
};
