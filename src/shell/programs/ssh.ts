import { isUnknown } from "../../policy/words";
import type { Call } from "../call";
import { pathsIn } from "../paths-in-word";
import type { Tool } from "./group";

const WITH_VALUE = "BbcDEeFIiJLlmOoPpQRSWw";
const TAKES_NEXT = new RegExp(`^-[^${WITH_VALUE}]*[${WITH_VALUE}]$`);
const RUNS_HERE = /^(-[^o]*o)?[\s"]*(\w+(command|provider)|include)/i;

/** ssh reads options before the host and after it, up to the first word of the remote command. */
function logsIn(call: Call): void {
  const { words, findings } = call;
  let host: number | undefined;
  let at = 1;
  for (; at < words.length && (host === undefined || words[at]!.startsWith("-")); at++) {
    const own = words[at]!.startsWith("-") ? [at] : [];
    if (own.length === 0) host = at;
    else if (TAKES_NEXT.test(words[at]!) && at + 1 < words.length) own.push(++at);
    for (const each of own) {
      call.pin(each);
      if (RUNS_HERE.test(words[each]!) || /^-\w*F/.test(words[each]!)) call.force(words[each]!);
    }
  }
  for (const word of [...words.slice(1, at), ...call.values("-i")]) call.mention(word);
  // The command's paths are another machine's, but that may be this one.
  for (const word of words.slice(at)) {
    if (isUnknown(word)) call.mention(word);
    else for (const path of pathsIn(word, findings.resolver.home.spelled)) findings.mention(path, call.folder);
  }
  if (host !== undefined) call.loginLength = at;
}

export const SSH: Tool = {
  power: "exact",
  prints: "-V",
  ordered: true,
  flags: "-4 -6 -A -C -N -T -n -q -t -v",
  data: [...WITH_VALUE].map((letter) => `-${letter}`).join(" "),
  operands: ["data"],
  refine: logsIn,
  examples: {
    "ssh example.com uptime": "exact",
    "ssh -i .env example.com": "reads .env; exact",
    "ssh example.com cat .env": "reads .env; exact",
    "ssh -o ProxyCommand=regen example.com": "forced ProxyCommand=regen",
    "ssh example.com -oProxyCommand=regen": "forced -oProxyCommand=regen",
  },
};
