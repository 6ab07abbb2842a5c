export interface Figure {
  readonly name: string;
  readonly unit: string;
  readonly samples: readonly number[];
  /** The most that the median may be. */
  readonly target: number;
}

/** What each test/bench/NAME.bench.ts exports as `measure`. */
export type Measurement = () => Promise<Figure[]>;
