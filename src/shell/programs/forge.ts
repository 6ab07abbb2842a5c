import type { Table } from "../program";

export const FORGE: Table = {};
