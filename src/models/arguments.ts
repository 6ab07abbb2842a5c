import { isRecord } from "../base/records";
import type { CallPart } from "./model";

/** A past call's arguments as providers take them back: they refuse anything but an object. */
export function argumentsOf({ input }: CallPart): object {
  return isRecord(input) ? input : {};
}
