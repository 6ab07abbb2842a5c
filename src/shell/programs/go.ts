import type { Table } from "../program";

export const GO: Table = {};
