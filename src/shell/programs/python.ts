import type { Table } from "../program";

export const PYTHON: Table = {};
