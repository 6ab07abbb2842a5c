interface SystemCalls {
  readonly architecture: number;
  readonly socket: number;
  /** `add_key`, `request_key` and `keyctl`. */
  readonly keyring: readonly number[];
}

const SYSTEM_CALLS: Partial<Record<string, SystemCalls>> = {
  x64: { architecture: 0xc000003e, socket: 41, keyring: [248, 249, 250] },
  arm64: { architecture: 0xc00000b7, socket: 198, keyring: [217, 218, 219] },
};
const IO_URING_SETUP = 425;
const FIRST_X32_CALL = 0x40000000;
const AF_VSOCK = 40;
const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16];
const [ALLOW, FAIL_WITH_ENOSYS] = [0x7fff0000, 0x00050026];

/**
 * A seccomp program against what namespaces leave open: the user's kernel keyring, and sockets to the host of a virtual
 * machine, which io_uring could also make. `undefined` on a processor whose calls are not listed.
 */
export function systemCallFilter(processor: string = process.arch): Buffer | undefined {
  const calls = SYSTEM_CALLS[processor];
  if (!calls) return undefined;
  type Step = [code: number, value: number, ifTrue?: "refuse", ifFalse?: "allow" | "refuse"];
  const steps: Step[] = [
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, calls.architecture, undefined, "refuse"],
    [LOAD, NUMBER],
    [IF_AT_LEAST, FIRST_X32_CALL, "refuse"],
    ...[...calls.keyring, IO_URING_SETUP].map((call): Step => [IF_EQUAL, call, "refuse"]),
    [IF_EQUAL, calls.socket, undefined, "allow"],
    [LOAD, FIRST_ARGUMENT],
    [IF_EQUAL, AF_VSOCK, "refuse"],
    [RETURN, ALLOW],
    [RETURN, FAIL_WITH_ENOSYS],
  ];
  const program = Buffer.alloc(steps.length * 8);
  steps.forEach(([code, value, ...jumps], at) => {
    program.writeUInt16LE(code, at * 8);
    jumps.forEach(
      (to, side) => to && program.writeUInt8(steps.length - at - (to === "allow" ? 3 : 2), at * 8 + 2 + side),
    );
    program.writeUInt32LE(value, at * 8 + 4);
  });
  return program;
}
