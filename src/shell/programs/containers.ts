import type { Table } from "../program";

export const CONTAINERS: Table = {};
