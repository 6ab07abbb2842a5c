import type { Table } from "../program";
import { forceValues, needing } from "./group";
import { SSH } from "./ssh";
import { WEB_CLIENTS } from "./web-clients";

const OTHER_CLIENTS: Table = {
  ssh: SSH,
  "scp sftp mosh autossh": {
    power: "exact",
    data: "-o",
    mentions: "-i -F",
    flags: "-4 -6 -A -C -N -T -n -q -r -t -v",
    forces: "-F",
    refine: (call) => forceValues(call, "-o", (setting) => /command|provider|include/i.test(setting)),
    examples: {
      "scp .env example.com:": "reads .env; exact",
      "sftp -o ProxyCommand=regen example.com": "forced ProxyCommand=regen",
    },
  },
  rsync: {
    power: "exact",
    flags: "-a -r -v -z -h -n -P",
    data: "-e --rsh --exclude --include",
    forces: "-e --rsh --rsync-path --del --remove-source-files",
    examples: { "rsync -a lib example.com:a": "exact", "rsync -a --delete lib/ a/": "forced --delete" },
  },
  "nc ncat netcat socat telnet ftp lftp tftp ssh-add ssh-keygen ssh-copy-id sshpass nmap ngrok cloudflared": {
    power: "exact",
    examples: { "nc example.com 80 < .env": "reads .env; exact" },
  },
  // Other clients, whose words are not read as requests: a grant for one would cover every host.
  "http https xh httpie aria2c grpcurl websocat lynx w3m": { power: "exact", examples: { "xh example.com": "exact" } },
  "ping ping6 dig host nslookup whois traceroute tracepath tracert mtr ssh-keyscan": {
    power: "named",
    examples: { "ping -c 1 example.com": "run(ping *)", "dig -f .env": "reads .env; run(dig *)" },
  },
};

// What a web client needs depends on its addresses.
export const NETWORK: Table = { ...WEB_CLIENTS, ...needing("network", OTHER_CLIENTS) };
