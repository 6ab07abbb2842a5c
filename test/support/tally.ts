export interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

export function tallyOf(stats: { passes: number; failures: number; pending: number }): Tally {
  return { passed: stats.passes, failed: stats.failures, skipped: stats.pending };
}
