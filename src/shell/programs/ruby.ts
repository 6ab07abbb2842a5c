import type { Table } from "../program";

export const RUBY: Table = {};
