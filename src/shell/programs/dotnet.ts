import type { Table } from "../program";

export const DOTNET: Table = {};
