import { plural } from "../base/text";
import type { Line } from "./terminal-request";

/** What the heading, the reasons and the choices usually take of a screen. */
const FRAME_ROWS = 11;
const MIN_PAGE = 12;

/** Gives out a request's body a screen at a time. */
export class Pages {
  private shown = 0;

  constructor(
    private readonly body: readonly Line[],
    private readonly rows: number,
  ) {}

  next(all = false): Line[] {
    const from = this.shown;
    this.shown = Math.min(all ? Infinity : from + Math.max(this.rows - FRAME_ROWS, MIN_PAGE), this.body.length);
    return this.body.slice(from, this.shown);
  }

  /** Says how much is left. Only a policy keeps the first page back. */
  note(): Line[] {
    const count = this.body.length - this.shown;
    if (count === 0) return [];
    const what =
      this.shown === 0 ? `The policy hides ${plural(count, "line")}` : `${plural(count, "more line")} not shown`;
    return [[["yellow", `${what}: m shows a page, v shows all`]]];
  }
}
