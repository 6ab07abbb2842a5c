const MIB = 1024 * 1024;

export interface Limits {
  /** What is copied before a command, of the files that it names and that git cannot give back. */
  readonly namedBytes: number;
  readonly namedFiles: number;
  /** The same, of the files that it does not name. The count is for each folder that git does not track. */
  readonly otherBytes: number;
  readonly otherFiles: number;
  /** Installed packages and caches are copied only up to this size for each folder. */
  readonly generatedBytes: number;
  readonly generatedFiles: number;
  /** What is copied of the files as a command left them, for the review and for merging with later edits. */
  readonly resultBytes: number;
  /** The size of a workspace's journals, beyond which the oldest runs are dropped. */
  readonly totalBytes: number;
}

export const LIMITS: Limits = {
  namedBytes: 4096 * MIB,
  namedFiles: 500_000,
  otherBytes: 1024 * MIB,
  otherFiles: 20_000,
  generatedBytes: 16 * MIB,
  generatedFiles: 1000,
  resultBytes: 64 * MIB,
  totalBytes: 2048 * MIB,
};
