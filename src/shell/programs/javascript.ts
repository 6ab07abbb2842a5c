import type { Table } from "../program";

export const JAVASCRIPT: Table = {};
