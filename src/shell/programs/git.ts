import type { Table } from "../program";

export const GIT: Table = {};
