import type { Table } from "../program";

export const SWIFT: Table = {};
