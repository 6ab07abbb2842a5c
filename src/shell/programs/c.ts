import type { Table } from "../program";

export const C: Table = {};
