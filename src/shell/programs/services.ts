import { isUnknown } from "../../policy/words";
import type { Call } from "../call";
import type { Program, Table } from "../program";
import { DESTRUCTIVE, EXACT, forceUnlisted, NAMED } from "./group";
import { NIX } from "./nix";
import { SQLITE } from "./sqlite";

/** A grant names the package too, since each one runs its own code. */
const INSTALLING: Program = {
  power: "named",
  refine(call) {
    call.nameUpTo(0);
    for (const word of call.operands.slice(1)) call.force(word);
  },
};

/** A final `;` starts another tmux command, and `#(…)` in a format runs a shell. */
const TMUX_READER: Program = {
  power: "named",
  data: "-t -F -S -E -f",
  refine(call: Call) {
    for (const word of call.words) if (/;$|#\(/.test(word) || isUnknown(word)) call.force(word);
  },
};

export const SERVICES: Table = {
  tmux: {
    needs: "system",
    power: "exact",
    flags: "-u -2",
    data: "-L -S",
    forces: "-c -f -C",
    prints: "-V",
    operands: ["mentions"],
    commands: {
      "capture-pane capturep list-sessions ls list-windows lsw list-panes lsp list-clients has-session has":
        TMUX_READER,
    },
    examples: {
      "tmux capture-pane -p -t a -S -50": "run(tmux capture-pane *)",
      "tmux ls \\; new regen": "forced ;",
      "tmux ls -F '#(regen)'": "forced #(regen)",
      "tmux send-keys -t a regen Enter": "exact",
    },
  },
  // A query is code, and each of these clients can also start a shell.
  "psql mysql mariadb redis-cli mongosh screen": {
    needs: "system",
    power: "exact",
    prints: "--version",
    examples: { "psql --version": "nothing" },
  },
  duckdb: { power: "exact", prints: "--version", examples: { "duckdb a.db 'select 1'": "exact" } },
  perl: {
    power: "named",
    ordered: true,
    prints: "-v --version",
    flags: "-w -W -T",
    data: "-e -E",
    refine(call) {
      const [script = "-"] = call.operands;
      // Nearly any switch can carry code.
      const hasCode = call.parsed.options.some(({ role }) => role !== "flags");
      forceUnlisted(call);
      if (hasCode || script === "-" || script.startsWith("/dev/")) call.power = "exact";
      else call.nameUpTo(0);
    },
    examples: { "perl -e 'print 1' .env": "reads .env; exact", "perl tools/a.pl b": "run(perl tools/a.pl *)" },
  },
  "systemctl launchctl": {
    needs: "system",
    power: "exact",
    flags: "--user --system --no-pager -l --full -a --all -q --quiet --failed",
    data: "-t --type --state -n --lines -p --property",
    forces: "-H --host -M --machine",
    global: true,
    operands: ["data"],
    commands: { "status is-active is-enabled is-failed list list-units list-unit-files list-timers": NAMED },
    examples: { "systemctl --user status a": "run(systemctl --user status *)", "systemctl stop a": "exact" },
  },
  brew: {
    needs: "network",
    power: "named",
    prints: "--version --prefix",
    commands: {
      "install reinstall upgrade tap": INSTALLING,
      "uninstall remove rm untap cleanup autoremove": DESTRUCTIVE,
      "sh ruby irb exec bundle services": EXACT,
    },
    examples: {
      "brew list jq": "run(brew list *)",
      "brew install jq": "run(brew install jq *)",
      "brew install jq other": "forced other",
      "brew uninstall jq": "forced uninstall",
    },
  },
  "apt apt-get apt-cache dnf yum zypper apk port snap flatpak": {
    needs: "network",
    power: "named",
    prints: "--version",
    flags: "-y --yes -q --quiet --no-install-recommends --no-cache",
    data: "-o --option --setopt",
    mentions: "-c --config-file --config",
    forces: "-o --option --setopt -c --config-file --config --allow-unauthenticated --allow-untrusted --nogpgcheck",
    global: true,
    commands: {
      "install add reinstall": INSTALLING,
      "remove purge autoremove erase del uninstall": DESTRUCTIVE,
      "run shell": EXACT,
    },
    examples: {
      "apt-get install -y jq": "run(apt-get install -y jq *)",
      "apt-get update -o APT::Update::Pre-Invoke::=regen": "forced -o",
      "apt purge jq": "forced purge",
    },
  },
  "pacman dpkg rpm": { needs: "system", power: "exact", examples: { "dpkg -i a.deb": "exact" } },
  ...NIX,
  sqlite3: SQLITE,
};
