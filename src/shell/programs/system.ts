import { isUnknown, NUMBER } from "../../policy/words";
import type { Call } from "../call";
import type { Table } from "../program";
import { mayBeSecret } from "../variables";
import { checkSingle } from "./operands";
import { SERVICES } from "./services";

const PRINTER = { power: "known", operands: ["data"] } as const;

/** Columns of `ps` that hold a process's environment. */
const ENVIRONMENT_COLUMN = /env/i;
const PS_VALUED = "-o -O -p -u -U -g -G -t -C -q --pid --ppid --user --sort --format --cols --columns --width";

function refinePs(call: Call): void {
  const letters = call.operands.filter((word) => /[^\d,]/.test(word.replaceAll(NUMBER, "")));
  const values = call.values(PS_VALUED);
  // Where options clash, the ps of Linux reads them again without their dashes, and then `e` prints environments.
  const dashed = call.words.filter((word) => /^-[^-]/.test(word)).join("");
  const isPlain = /^(F|l?f?|fl|Lf|fL|o+)$/.test(dashed.replace(/[-ew]/g, "")) && call.operands.length === 0;
  const mayBeReread = dashed.includes("e") && !isPlain && !call.findings.resolver.platform.bsd;
  const prints = letters.some((word) => /e/i.test(word)) || call.has("-E") || mayBeReread;
  if (prints || values.some((value) => ENVIRONMENT_COLUMN.test(value)) || [...letters, ...values].some(isUnknown)) {
    call.findings.environment();
  }
}

export const SYSTEM: Table = {
  ...SERVICES,
  "sleep uname arch whoami id groups uptime free vm_stat sw_vers getconf locale tty lsb_release": {
    power: "known",
    anyWords: true,
    examples: { "sleep 2; uname -a; id -u; free -h": "nothing" },
  },
  nproc: {
    power: "known",
    anyWords: true,
    refine(call) {
      if (call.words.length === 1) call.output = `${NUMBER}\n`;
    },
    examples: { "head -n $(nproc) todo.txt": "reads todo.txt" },
  },
  "lscpu who": { power: "known", flags: "-a -b -e -H -J -l -p -q -r -u --all --json", examples: { lscpu: "nothing" } },
  lsblk: {
    needs: "system",
    power: "known",
    flags: "-a -b -d -f -J -l -n -p --all --bytes --fs --json --list --nodeps --noheadings --paths",
    data: "-e --exclude -o --output",
    examples: { "lsblk -o NAME,SIZE": "nothing" },
  },
  date: {
    ...PRINTER,
    flags: "-u --utc --universal -R --rfc-email -j",
    data: "-d --date -I? --iso-8601? --rfc-3339 -v",
    lists: "-r --reference",
    refine(call) {
      if (call.words.length === 2 && call.words[1] === "+%s") call.output = `${NUMBER}\n`;
      // Any other operand sets the clock.
      for (const word of call.operands) if (!word.startsWith("+") && !call.has("-j")) call.force(word);
    },
    examples: {
      "date -u +%F": "nothing",
      "date -d yesterday": "nothing",
      "date 0101": "forced 0101",
      "date -s": "forced -s",
    },
  },
  hostname: {
    power: "known",
    flags: "-s -f -d -i -I --short --fqdn",
    examples: { "hostname -s": "nothing", "hostname other": "forced other" },
  },
  "which whereis": { ...PRINTER, flags: "-a -s -b -m", examples: { "which -a node regen": "nothing" } },
  ps: {
    needs: "processes",
    ...PRINTER,
    flags: "-a -A -c -d -e -E -f -F -h -H -j -l -L -m -M -r -T -v -w -x --forest --no-headers --no-heading",
    data: PS_VALUED,
    refine: refinePs,
    examples: {
      "ps aux --sort=-rss": "nothing",
      "ps -eo pid,etime,args": "nothing",
      "ps -ef": "nothing",
      "ps eww 1": "reads $*",
      "ps -ef -o pid,args": "reads $*",
      "ps -auxe": "reads $*",
      "ps -E": "reads $*",
      "ps -o environ": "reads $*",
    },
  },
  "pgrep pidof": {
    needs: "processes",
    ...PRINTER,
    flags: "-a -c -f -i -l -n -o -v -x --full --list-full --list-name --count --exact",
    data: "-u -U -P -g -G -d -t",
    refine(call) {
      // On macOS, the long listing may run on into a process's environment.
      if (call.findings.resolver.platform.bsd && call.has("-l") && call.has("-f")) call.findings.environment();
    },
    examples: { "pgrep -af node": "nothing" },
  },
  lsof: {
    needs: "processes",
    ...PRINTER,
    flags: "-a -l -n -P -R -t -U -w",
    data: "-i? -s? -F? -c -d -p -u",
    refine(call) {
      for (const word of call.words.slice(1)) {
        // It looks a host's name up, and `+` starts options of its own.
        if (/^\+|@/.test(word)) call.force(word);
        else if (isUnknown(word)) call.unknownWord();
      }
    },
    examples: { "lsof -nP -ti:3000 -sTCP:LISTEN": "nothing", "lsof -i@a.test": "forced -i@a.test" },
  },
  ss: {
    needs: "processes",
    power: "known",
    flags: "-4 -6 -a -e -H -i -l -m -n -o -p -s -t -u -w -x --tcp --udp --listening --numeric --processes --all",
    examples: { "ss -ltnp": "nothing", "ss -K": "forced -K" },
  },
  netstat: {
    needs: "processes",
    power: "known",
    flags: "-4 -6 -a -e -i -l -n -o -p -r -s -t -u -v -x",
    examples: { "netstat -tlnp": "nothing" },
  },
  printenv: {
    ...PRINTER,
    flags: "-0 --null",
    refine({ operands, findings }) {
      if (operands.length === 0 || operands.some(isUnknown)) findings.environment();
      else for (const name of operands.filter(mayBeSecret)) findings.environment(name);
    },
    examples: { printenv: "reads $*", "printenv HOME API_KEY": "reads $API_KEY" },
  },
  man: {
    ...PRINTER,
    flags: "-a -f -k -w",
    refine(call) {
      for (const word of call.operands) {
        checkSingle(call, word);
        // A name that is no page's may be opened as a file.
        if (word.includes("/") || isUnknown(word)) call.use("reads", word);
        else call.mention(word);
      }
    },
    examples: { "man 1 ls": "nothing", "man ./.env": "reads .env", "man -P regen ls": "forced -P" },
  },
  "kill pkill killall": {
    needs: "processes",
    power: "exact",
    operands: ["data"],
    refine(call) {
      // `%1` and `$!` are the line's own jobs.
      const isOwn = (word: string): boolean => word.startsWith("%") || word === NUMBER;
      if (call.words[0] === "kill" && call.operands.length > 0 && call.operands.every(isOwn)) call.needs = undefined;
    },
    examples: { "kill -9 12": "exact", "pkill -f node": "exact" },
  },
  "shutdown reboot halt poweroff mkfs fdisk diskutil mount umount shred": {
    needs: "system",
    power: "destructive",
    examples: { reboot: "forced reboot" },
  },
  // They start whichever program a file or an address belongs to.
  "open xdg-open": { needs: "system", power: "exact", examples: { "open README.md": "exact" } },
  "pbcopy pbpaste wl-copy wl-paste": {
    needs: "system",
    power: "named",
    examples: { "echo a | pbcopy": "run(pbcopy)" },
  },
};
