import type { Table } from "../program";

export const SYSTEM: Table = {};
