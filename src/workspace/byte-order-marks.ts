export interface ByteOrderMark {
  readonly bytes: readonly number[];
  readonly encoding: string;
  encode(text: string): Uint8Array;
}

const MARKS: readonly ByteOrderMark[] = [
  { bytes: [0xef, 0xbb, 0xbf], encoding: "utf-8", encode: (text) => Buffer.from(text) },
  { bytes: [0xff, 0xfe], encoding: "utf-16le", encode: (text) => Buffer.from(text, "utf16le") },
  { bytes: [0xfe, 0xff], encoding: "utf-16be", encode: (text) => Buffer.from(text, "utf16le").swap16() },
];

export function markOf(bytes: Uint8Array): ByteOrderMark | undefined {
  return MARKS.find((mark) => mark.bytes.every((byte, index) => bytes[index] === byte));
}

export function withoutMark(text: string): string {
  return text.startsWith("\uFEFF") ? text.slice(1) : text;
}
