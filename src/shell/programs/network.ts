import type { Table } from "../program";

export const NETWORK: Table = {};
