import type { Call } from "../call";
import type { Program, Table } from "../program";
import { DESTRUCTIVE, forceUnless, group, NAMED } from "./group";
import { check, eitherDash, forceMatching, install, wholeLine } from "./toolchain/checks";
import { runFile, runner, runProgram } from "./toolchain/runners";

const OTHER_CODE = "-exec -toolexec -vettool -fixtool -overlay -compiler -gccgoflags -asmflags";
const PROFILES = "-coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace";

const BUILD = {
  flags: eitherDash("-a -n -v -x -c -race -msan -asan -cover -trimpath -short -json -failfast -benchmem -buildvcs"),
  data: eitherDash(`-tags -p -mod -run -skip -bench -benchtime -count -cpu -fuzz -fuzztime -list -parallel -shuffle
    -timeout -vet -covermode -coverpkg -buildmode -ldflags -gcflags`),
  mentions: eitherDash(`${OTHER_CODE} -modfile -pkgdir`),
  writes: eitherDash(
    `-o -outputdir -debug-trace -debug-actiongraph -debug-runtime-trace -test.testlogfile ${PROFILES} ${PROFILES.replaceAll("-", "-test.")}`,
  ),
  enters: eitherDash("-C"),
  forces: eitherDash(OTHER_CODE),
  refine(call) {
    // The linker and the compiler have options that name other programs and files.
    forceUnless(call, eitherDash("-ldflags"), /^(?!.*(^|[\s='"])(@|-(?![swX]([\s=]|$))))/s);
    forceUnless(call, eitherDash("-gcflags"), /^(all=)?(-[Nlm](=\d)?( |$)){1,6}$/);
  },
} satisfies Program;

function runPackage(call: Call): void {
  BUILD.refine(call);
  runFile(call);
  if (call.operands[0]?.includes("@")) call.needs = "packages";
  // `go run a.go b.go` builds both.
  if (call.operands[1]?.endsWith(".go")) call.force(call.operands[1]);
}

const GO_TOOLS: Table = {
  "gofmt gofumpt goimports golines": check({
    data: "-r -local",
    writes: "-cpuprofile",
    forces: "--base-formatter",
    examples: { "gofmt -s -w .": "@checks", "gofmt -w ../me": "run(gofmt -w ../me *)" },
  }),
  "staticcheck golint revive errcheck govulncheck deadcode": check({ examples: { "staticcheck ./...": "@checks" } }),
  "golangci-lint": group(
    { "run fmt": check({ mentions: "-c --config" }), cache: group({}) },
    { examples: { "golangci-lint run --fix ./...": "@checks", "golangci-lint custom": "run(golangci-lint custom *)" } },
  ),
  gotestsum: check({
    data: "-f --format",
    writes: "--junitfile --jsonfile",
    forces: "--raw-command --post-run-command",
    refine(call) {
      if (call.operands.length === 0) return;
      call.runsThrough(["go", "test", ...call.operands]);
      wholeLine(call);
    },
    examples: { "gotestsum -- -race ./...": "@checks", "gotestsum -- -exec regen": "forced -exec" },
  }),
};

export const GO: Table = {
  ...GO_TOOLS,
  go: group(
    {
      "build test vet fmt": check(BUILD),
      run: { ...BUILD, ordered: true, refine: runPackage },
      "list generate": BUILD,
      get: install(BUILD),
      install: { needs: "network", ...BUILD, ...DESTRUCTIVE },
      env: { forces: eitherDash("-w -u") },
      clean: { ...NAMED, refine: (call) => forceMatching(call, /^--?(modcache|i|r)(=|$)/) },
      mod: group({ "tidy download vendor": { needs: "packages" } }),
      work: group({}),
      tool: runner({
        commands: { cover: check({ mentions: "-func -html", writes: eitherDash("-o") }) },
        refine: (call) => runProgram(call),
      }),
    },
    {
      enters: "-C",
      examples: {
        "go test -race -count=1 -run '/a|b' ./...": "@checks",
        "go -C lib vet ./...": "@checks",
        "go build -ldflags '-s -w -X main.v=1-a' ./...": "@checks",
        "go build -o todo.txt .": "writes todo.txt; @checks",
        "go build -ldflags=-extld=regen": "forced -ldflags=-extld=regen",
        'go build -ldflags "$(cat todo.txt)"': "reads todo.txt; opaque; exact",
        "go build -debug-trace=todo.txt": "writes todo.txt; @checks",
        "go test --exec regen": "forced --exec",
        "go vet -vettool=regen": "forced -vettool=regen",
        "go run ./cmd/a -exec": "run(go run ./cmd/a *)",
        "go mod tidy": "run(go mod tidy *)",
        "go env -w A=b": "forced -w",
        "go install example.com/a@latest": "forced install",
        "go tool staticcheck ./...": "@checks",
        "go tool cover -func=c.out": "@checks",
      },
    },
  ),
};
