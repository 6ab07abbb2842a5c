import type { OpenChannel } from "../channel";

export const open: OpenChannel = () => Promise.reject(new Error("It is not built yet."));
