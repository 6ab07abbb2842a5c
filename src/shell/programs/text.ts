import { COMPUTED } from "../../policy/words";
import type { Table } from "../program";

export const TEXT: Table = {
  cat: {
    power: "known",
    flags:
      "-A -b -e -E -n -s -t -T -u -v --number --number-nonblank --squeeze-blank --show-all --show-ends --show-tabs",
    operands: ["reads"],
    refine(call) {
      // So that the usual `git commit -m "$(cat <<EOF …)"` is plain text.
      if (call.words.length === 1) call.output = call.site.input ?? COMPUTED;
    },
    examples: {
      "cat -n todo.txt lib/*.js": "reads todo.txt; reads lib/main.js; reads lib/util.js",
      "cat alias": "reads .env",
    },
  },
};
