// What Assent has in the sandbox, as programs there find it.

/** Read-only. It holds the outlet's socket, and what the services put there. */
export const OWN_FOLDER = "/run/assent";

/** The ports of its loopback that lead to a service of the outlet. They are above those that Linux hands out. */
export const SERVICE_PORTS = { proxy: 61000, program: 61001 } as const;
