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
