import type { Call } from "../call";
import type { Table } from "../program";
import { forceUnlisted, NAMED } from "./group";
import { check } from "./toolchain/checks";

const OWN_FLAKE = /^\.\/?(#[\w.@"^-]*)?$/;
const OUTPUT = "-L -v --print-build-logs --verbose --quiet --show-trace --json --offline --no-write-lock-file";

/** Other flakes are other people's code, and most other options pick inputs, builders or settings. */
function staysInOwnFlake(call: Call): void {
  forceUnlisted(call);
  for (const word of call.operands) if (!OWN_FLAKE.test(word)) call.force(word);
}

const BUILD = check({
  flags: `${OUTPUT} --no-link --no-build --dry-run --keep-going --print-out-paths --all-systems`,
  data: "-j --max-jobs --cores",
  writes: "-o --out-link",
  refine: staysInOwnFlake,
});

export const NIX: Table = {
  "nix-shell nix-env nix-build": { needs: "system", power: "exact", examples: { "nix-shell --run regen": "exact" } },
  nix: {
    needs: "system",
    power: "exact",
    prints: "--version",
    forces: "--expr --impure --option --accept-flake-config",
    global: true,
    operands: ["mentions"],
    commands: {
      build: BUILD,
      fmt: check({
        flags: OUTPUT,
        refine(call) {
          forceUnlisted(call);
          // These go to whichever formatter the flake names.
          for (const word of call.operands) if (/^-(?!-(check|ci|fail-on-change)$)/.test(word)) call.force(word);
        },
      }),
      eval: { ...NAMED, flags: `${OUTPUT} --raw`, refine: staysInOwnFlake },
      "search log path-info why-depends": NAMED,
      flake: { commands: { check: BUILD, "show metadata info": NAMED }, operands: ["mentions"] },
    },
    examples: {
      "nix flake check": "@checks",
      "nix build -L .#app": "@checks",
      "nix fmt -- lib": "@checks",
      "nix build nixpkgs#hello": "forced nixpkgs#hello",
      "nix eval --raw .#app.version": "run(nix eval *)",
      "nix eval .#app --apply f": "forced --apply f",
      "nix develop -c regen": "exact",
    },
  },
  "nixfmt alejandra": check({ examples: { "nixfmt --check a.nix": "@checks" } }),
};
