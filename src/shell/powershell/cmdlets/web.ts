import { COMPUTED } from "../../../policy/words";
import type { Cmdlet, Cmdlets } from "../cmdlet";

const REQUEST: Cmdlet = {
  switches: "UseBasicParsing SkipHttpErrorCheck",
  values: "Uri Method Headers Body ContentType UserAgent InFile OutFile TimeoutSec MaximumRedirection",
  positions: "Uri",
  refine(use) {
    const sends =
      use.has("Body", "InFile", "Headers", "ContentType", "UserAgent") ||
      !/^(get|head)$/i.test(use.text("Method") ?? "get");
    use.call.request(sends ? "send" : "fetch", use.text("Uri") ?? COMPUTED, use.text("MaximumRedirection") !== "0");
    for (const path of use.pathsOf("InFile")) use.use("reads", path);
    // Versions differ on whether this one may hold wildcards.
    for (const path of new Set([...use.pathsOf("OutFile"), ...use.pathsOf("OutFile", { literal: true })])) {
      if (use.call.locate(path)?.stats?.isDirectory()) use.call.unknown("lets a server choose a file's name");
      use.use("writes", path);
    }
  },
};

export const WEB: Cmdlets = {
  "Invoke-WebRequest": {
    ...REQUEST,
    aliases: "iwr",
    oldAliases: "curl wget",
    examples: {
      "iwr https://example.com/a -OutFile a.zip": "fetches example.com; writes a.zip",
      'iwr "https://example.com/$(gc todo.txt)"': "reads todo.txt; sends example.com",
      "iwr file:///etc/hosts": "opaque",
    },
  },
  "Invoke-RestMethod": {
    ...REQUEST,
    aliases: "irm",
    examples: { "irm -Uri https://example.com -Method Post -InFile .env": "sends example.com; reads .env" },
  },
};
