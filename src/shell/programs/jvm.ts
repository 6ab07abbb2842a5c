import type { Table } from "../program";

export const JVM: Table = {};
