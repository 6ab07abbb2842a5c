import type { Table } from "../program";

export const RUST: Table = {};
