import { withDigits } from "../../policy/words";
import type { Call } from "../call";
import type { Table } from "../program";
import { DESTRUCTIVE, EXACT, forceUnless, group, NAMED } from "./group";
import { check, forceMatching, wholeLine } from "./toolchain/checks";
import { aroundSeparator, isBuildTarget, runTargets, withoutJobCount } from "./toolchain/scripts";

/** These name a program or a plugin for the compiler to run, or hide further options. */
const COMPILER_ESCAPE =
  /^(@|-B|-X|-W[alp],(?!-(rpath|-gc-sections|-as-needed)(,[^,]*)?$)|--?(wrapper|specs|config|prefix|for-|gcc-|ld-path)|-f(pass-)?plugin|-fuse-ld=.*[/\\]|-fmodule-mapper|-mllvm|-cc)/;

/** Any other variable may hold a command, or a file of them. */
const HARMLESS_VARIABLE =
  /^(CMAKE_BUILD_TYPE=\w+|CMAKE_(C|CXX)_STANDARD=\d+|CMAKE_(C|CXX)_COMPILER=(gcc|g\+\+|clang(\+\+)?)|\w+(:BOOL)?=(ON|OFF|TRUE|FALSE|0|1))$/i;

function runCmake(call: Call): void {
  const [, native] = aroundSeparator(call);
  forceUnless(call, "-D", HARMLESS_VARIABLE);
  // These go to make or ninja.
  for (const word of native) if (!/^(-j\d*|\d+|-k)$/.test(withDigits(word))) call.force(word);
  const further = call.has("--build") ? withoutJobCount(call).filter((word) => !native.includes(word)) : [];
  runTargets(call, [...call.values("-t --target"), ...further], isBuildTarget);
  wholeLine(call);
}

export const C: Table = {
  "cc c++ gcc g++ clang clang++ gfortran": check({
    prints: "--version",
    data: "-D -U -x -l -W -f -O? -g? -m -std",
    flags: "-c -S -E -w -v -M -MM -MD -MMD -MP -pthread -pedantic -shared -static",
    mentions: "-I -L -isystem -include",
    writes: "-o --output -MF -MJ",
    refine: (call) => forceMatching(call, COMPILER_ESCAPE),
    examples: {
      "gcc --version": "nothing",
      "gcc-14 -std=c11 -Wall -O2 -c a.c": "@checks",
      "cc a.c -o todo.txt": "writes todo.txt; @checks",
      "gcc -wrapper regen a.c": "forced -wrapper",
      "clang -fplugin=a.so a.c": "forced -fplugin=a.so",
      "gcc -Wl,-plugin,a.so a.c": "forced -Wl,-plugin,a.so",
      "gcc -xc -": "forced -",
    },
  }),
  cmake: {
    ...NAMED,
    prints: "--version",
    flags: "-v --verbose -Wno-dev --clean-first",
    data: "-D -G -t --target --config --preset -j? --parallel?",
    mentions: "-S -B --build",
    forces: "-E -P -C --install --toolchain --workflow --open --graphviz --trace-redirect --system-information",
    refine: runCmake,
    examples: {
      "cmake -S . -B out -G Ninja -DCMAKE_BUILD_TYPE=Debug -DBUILD_TESTING=ON": "@checks",
      "cmake --build out --parallel 4 --target all": "@checks",
      "cmake --build out --target install": "exact",
      "cmake --build out -t all install": "forced install",
      "cmake --build out -- SHELL=regen": "forced SHELL=regen",
      "cmake -DCMAKE_C_COMPILER_LAUNCHER=regen .": "forced -DCMAKE_C_COMPILER_LAUNCHER=regen",
      "cmake -E rm a": "forced -E",
      "cmake -B ../me": "exact",
    },
  },
  ctest: check({
    flags: "-V -VV -N -Q",
    data: "-R -E -L -LE -C -j? --preset --timeout",
    mentions: "--test-dir",
    writes: "-O --output-log --output-junit",
    forces:
      "-S -SP --script --script-new-process -D --dashboard -T --test-action -M --build-and-test --test-command --launch",
    examples: { "ctest --test-dir out --output-on-failure": "@checks", "ctest -S a.cmake": "forced -S" },
  }),
  ninja: {
    ...NAMED,
    prints: "--version",
    flags: "-v -n",
    data: "-j -k -l -d -t",
    mentions: "-f",
    enters: "-C",
    forces: "-t",
    refine: (call) => runTargets(call, call.operands, isBuildTarget),
    examples: { "ninja -C out": "@checks", "ninja install": "run(ninja install *)", "ninja -t clean": "forced -t" },
  },
  meson: group(
    {
      "setup compile test": check({
        data: "-D -j",
        enters: "-C",
        forces: "--wrapper --wrap --gdb --gdb-path --wipe --native-file --cross-file --ninja-args",
        refine(call) {
          forceUnless(call, "-D", /^[\w:-]+=(true|false|enabled|disabled|debug|release|\d+)$/);
          if (call.words[1] === "compile") runTargets(call, call.operands, isBuildTarget);
        },
      }),
      install: DESTRUCTIVE,
      devenv: EXACT,
    },
    { examples: { "meson test -C out": "@checks", "meson test --wrapper regen": "forced --wrapper" } },
  ),
  "clang-format clang-tidy cppcheck": check({
    writes: "--export-fixes -export-fixes --output-file",
    refine(call) {
      forceMatching(call, /^--?(load|addon|extra-arg|clang\b|config=)/);
      forceMatching(call, COMPILER_ESCAPE);
    },
    examples: { "clang-format -i a.c": "@checks", "clang-tidy --load=a.so a.c": "forced --load=a.so" },
  }),
  zig: group(
    {
      build: { refine: (call) => runTargets(call, call.operands), forces: "-p --prefix --build-runner" },
      "test fmt": check({ forces: "--test-cmd" }),
    },
    { examples: { "zig build test": "@checks", "zig build run": "run(zig build run *)" } },
  ),
};
