import type { Call } from "../call";
import type { Table } from "../program";
import { DESTRUCTIVE, group, NAMED } from "./group";
import { check, forceMatching, install } from "./toolchain/checks";
import { runFile, runner } from "./toolchain/runners";
import { isCheckName } from "./toolchain/scripts";

const SWITCH = /^(?:--?|\/)(\w+)(?:[:=](.*))?$/s;
const HARMLESS_PROPERTY =
  /^(Configuration|Platform|TargetFramework|(Treat)?Warn\w+|NoWarn|Nullable|CollectCoverage|CoverletOutputFormat|GenerateFullPaths|UseSharedCompilation|RunAnalyzers|EnforceCodeStyleInBuild)=[\w.-]*$|^\w+=false$/i;
const PLAIN_PROPERTY = /^([A-Za-z]\w*)=\w[\w-]*$/;
/** Parts of the names of properties that pick a program, its words, a file to load or write, or a further step. */
const POWERFUL_PROPERTY = new RegExp(
  `event command cmd exe tool program host script hook task target props import depends before after assembl analyzer
  generator logger adapter collect plugin sdk run start launch arg option flag param env compil link creator csc vbc fsc
  clang name path dir file folder root location out source feed config setting deploy publish push upload install sign`
    .split(/\s+/)
    .join("|"),
  "i",
);
const TEST_LOGGER = /^(console|trx|html)(;[\w=;.-]*)?$/;
const LOADING_SWITCH =
  /^(logger|l|dl|distributedlogger|pp|preprocess|flp\d?|fileloggerparameters\d?|bl|binarylogger|getresultoutputfile|orc|outputresultscache)$/i;

function isHarmlessProperty(setting: string): boolean {
  const name = PLAIN_PROPERTY.exec(setting)?.[1];
  return HARMLESS_PROPERTY.test(setting) || (name !== undefined && !POWERFUL_PROPERTY.test(name));
}

/** MSBuild reads `-p:A=b`, `/p:A=b` and `--property A=b` alike, and a property can hold a command. */
function judgeSwitches(call: Call): void {
  for (const [at, word] of call.words.entries()) {
    const [, name = "", attached] = SWITCH.exec(word) ?? [];
    const values = (attached ?? call.words[at + 1] ?? "").split(/[;,]/);
    if (/^(p|property|rp|restoreproperty)$/i.test(name)) {
      if (!values.every(isHarmlessProperty)) call.force(word);
    } else if (/^(t|target)$/i.test(name) && attached !== undefined) {
      if (!values.every((value) => /^(rebuild|restore)$/i.test(value) || isCheckName(value))) call.force(word);
    } else if (word.startsWith("@") || name === "target") call.force(word);
    else if (LOADING_SWITCH.test(name) && !TEST_LOGGER.test(attached ?? "console")) call.force(word);
  }
}

const BUILD = check({
  operands: ["data"],
  flags: "-nologo",
  data: "-c --configuration -f --framework -r --runtime -v --verbosity --arch --filter --logger -l --collect",
  // Before .NET 7, `-a` names a folder of test adapters.
  mentions: "-a --project --solution -s --settings --results-directory",
  writes: "-o --output --artifacts-path -d --diag --report",
  forces: "--source -e --environment --test-adapter-path",
  refine(call) {
    judgeSwitches(call);
    // `/p:A=b` is a switch, and no path.
    for (const word of call.operands) if (!/^\/(\w+:|nologo$|m$|restore$)/i.test(word)) call.mention(word);
    for (const word of call.words) {
      const value = /^(?:--?|\/)[\w-]+:(.+)/s.exec(word)?.[1];
      if (value !== undefined) call.mention(value);
    }
    forceMatching(call, /^(RunConfiguration\.|(--?|\/)(source|e|environment|test-?adapter-?path):)/i);
  },
});

export const DOTNET: Table = {
  dotnet: {
    ...NAMED,
    ordered: true,
    operands: ["mentions"],
    refine: runFile,
    commands: {
      "build test format msbuild": BUILD,
      csharpier: check(),
      "run watch": { data: "-c --configuration", mentions: "--project", refine: judgeSwitches },
      "restore add": install({ needs: "network", forces: "-s --source --configfile", refine: judgeSwitches }),
      publish: DESTRUCTIVE,
      nuget: group({ "push delete": DESTRUCTIVE }, { needs: "network" }),
      tool: group({
        run: runner(),
        "exec execute": { ordered: true, refine: runFile },
        "install update": install({
          needs: "network",
          forces: "-g --global --tool-path --add-source --source --configfile",
        }),
      }),
      ef: group({ "database migrations dbcontext": group({}) }),
      "workload package": group({}, { needs: "network" }),
      "exec fsi script": { ordered: true, refine: runFile },
    },
    examples: {
      "dotnet build A.sln -c Release /p:WarningLevel=0 -v:q": "@checks",
      "dotnet test --filter 'A|B' --logger 'console;verbosity=normal'": "@checks",
      "dotnet build -p:PreBuildEvent=regen": "forced -p:PreBuildEvent=regen",
      "dotnet build '/p:Configuration=a;PreBuildEvent=b'": "forced /p:Configuration=a;PreBuildEvent=b",
      "dotnet build -p:Flavor=web": "@checks",
      "dotnet build /t:Publish": "forced /t:Publish",
      "dotnet build -logger:a.dll": "forced -logger:a.dll",
      "dotnet test /TestAdapterPath:lib": "forced /TestAdapterPath:lib",
      "dotnet test /Settings:../me/a": "run(dotnet test *)",
      "dotnet a.dll b": "run(dotnet a.dll *)",
      "dotnet tool run csharpier check .": "@checks",
      "dotnet tool install -g a": "forced -g",
      "dotnet nuget push a.nupkg": "forced push",
      "dotnet ef database drop": "forced drop",
    },
  },
  msbuild: { ...BUILD, examples: { "msbuild A.sln /t:Rebuild": "@checks", "msbuild @a.rsp": "forced @a.rsp" } },
  csharpier: check({ examples: { "csharpier format .": "@checks" } }),
};
