/** A copy-on-write view of one workspace folder. All paths are real, and all but `root` are on one volume. */
export interface Overlay {
  readonly root: string;
  /** Read-only layers over `root`, lowest first. */
  readonly layers: readonly string[];
  /** Takes what the command writes. */
  readonly upper: string;
  /** The empty folder that overlayfs needs beside `upper`. */
  readonly work: string;
}
