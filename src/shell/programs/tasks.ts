import type { Table } from "../program";

export const TASKS: Table = {};
