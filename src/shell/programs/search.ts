import type { Table } from "../program";

export const SEARCH: Table = {};
