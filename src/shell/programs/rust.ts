import type { Call } from "../call";
import type { Table } from "../program";
import { DESTRUCTIVE, group, NAMED } from "./group";
import { withSynonyms } from "./synonyms";
import { check, forceMatching, forceUnlistedBefore, install, wholeLine } from "./toolchain/checks";
import { runner, runProgram } from "./toolchain/runners";
import { aroundSeparator, judgePassed } from "./toolchain/scripts";

const TOOLCHAIN = /^\+\w[\w.-]*$/;
/** What the compiler takes for a linker, a plugin or a file to write. */
const COMPILER_ESCAPE = /^(-[CZLo]|--(codegen|extern|sysroot|emit=|out-dir|logfile)|@)/;

const BUILD = {
  flags: "-r --release --workspace --all --all-targets --all-features --lib",
  data: "-p --package -F --features --bin --test --example --bench --exclude -j --jobs --profile --message-format -E",
  mentions: "--manifest-path --target --target-dir",
};

const CHECK = check({
  ...BUILD,
  refine(call) {
    const [, passed] = aroundSeparator(call);
    for (const word of passed) if (COMPILER_ESCAPE.test(word)) call.force(word);
    judgePassed(call, passed);
  },
});

/** What no table has is an alias, a plugin, or a toolchain before the real subcommand. */
function runOther(call: Call): void {
  const [first, ...rest] = call.operands;
  if (first === undefined) return wholeLine(call);
  if (TOOLCHAIN.test(first)) return runProgram(call, ["cargo", ...rest]);
  if (first.startsWith("+")) return wholeLine(call);
  forceUnlistedBefore(call, call.parsed.operands[0]!);
  call.nameUpTo(/^[a-z][\w-]*$/.test(rest[0] ?? "") ? 1 : 0);
}

export const RUST: Table = {
  cargo: {
    ...NAMED,
    global: true,
    ordered: true,
    operands: ["mentions"],
    flags: "-q --quiet -v --verbose --locked --frozen --offline",
    data: "--color --config -Z",
    enters: "-C",
    forces: "--config -Z",
    refine: runOther,
    commands: withSynonyms(
      {
        "build check test bench clippy fmt doc": { ...CHECK, forces: "--open" },
        nextest: group({ "run r list": { ...CHECK, forces: "--debugger --tracer" } }),
        run: BUILD,
        "add update fetch": install({ forces: "--git --registry" }),
        "tree metadata remove": NAMED,
        "search info": { ...NAMED, needs: "network" },
        clean: { deletes: "--target-dir" },
        "install uninstall publish yank owner login": { ...DESTRUCTIVE, needs: "network" },
        "watch rustc rustdoc": { refine: wholeLine },
      },
      { build: "b", check: "c", test: "t", doc: "d", run: "r", remove: "rm" },
    ),
    examples: {
      "cargo test -p core a::b -- --nocapture": "@checks",
      "cargo +nightly clippy --all-targets -- -D warnings": "@checks",
      "cargo +nightly publish": "forced publish",
      "cargo clippy -- -Clinker=regen": "forced -Clinker=regen",
      "cargo test --config a=b": "forced --config",
      "cargo build --manifest-path ../me/Cargo.toml": "run(cargo build --manifest-path ../me/Cargo.toml *)",
      "cargo run -- a": "run(cargo run *)",
      "cargo xtask dist": "run(cargo xtask dist *)",
      "cargo nextest run --debugger regen": "forced --debugger",
      "cargo -q": "exact",
    },
  },
  rustfmt: check({ data: "--edition --config", examples: { "rustfmt --check a.rs": "@checks" } }),
  rustc: check({
    writes: "-o --out-dir",
    refine: (call) => forceMatching(call, /^(-Z|--(extern|sysroot|emit)|@)|link(er|-arg)|llvm|dlltool/),
    examples: { "rustc a.rs -o a": "writes a; @checks", "rustc -C linker=regen a.rs": "forced linker=regen" },
  }),
  rustup: group(
    {
      run: runner({
        refine: (call) => runProgram(call, call.operands.slice(1), () => TOOLCHAIN.test(`+${call.operands[0]}`)),
      }),
      "toolchain target component override self": group({}, { needs: "network" }),
    },
    { examples: { "rustup run stable cargo test": "@checks", "rustup self uninstall": "forced uninstall" } },
  ),
};
