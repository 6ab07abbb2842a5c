export interface Figure {
  readonly name: string;
  readonly unit: string;
  readonly samples: readonly number[];
  /** The most that the median may be. A figure that is only for comparison has none. */
  readonly target?: number;
}

/** What each test/bench/NAME.bench.ts exports as `measure`. */
export type Measurement = () => Promise<Figure[]>;

export const median = (samples: readonly number[]) => samples.toSorted((a, b) => a - b)[samples.length >> 1] ?? NaN;

export async function timed(action: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** One sample for each run, after one that warms up. */
export async function sampled(runs: number, take: (run: number) => Promise<number>): Promise<number[]> {
  const samples: number[] = [];
  for (let run = 0; run <= runs; run++) samples.push(await take(run));
  return samples.slice(1);
}

export const counted = (count: number, things: string) => `${count.toLocaleString("en")} ${things}`;
