import { required, runInHost } from "../support/in-host";
import type { Measurement } from "./measurement";

export const measure: Measurement = async () => {
  const times = await runInHost<{ edit: number[]; rewrite: number[]; set: number[] }>(
    `${required("test/bench/diff.host.ts")}.timeDiffs()`,
  );
  return [
    { name: "Tool call to diff, one edit in 1,000 lines", unit: "ms", samples: times.edit, target: 20 },
    { name: "Tool call to diff, 50,000 lines rewritten", unit: "ms", samples: times.rewrite, target: 500 },
    { name: "Tool calls to multi-file diff, 200 files of 200 lines", unit: "ms", samples: times.set, target: 1000 },
  ];
};
