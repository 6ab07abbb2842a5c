import type { Table } from "../program";

export const FILES: Table = {};
