// What Assent has in the sandbox, as programs there find it.

/** Read-only. It holds the outlet's socket, and what the services put there. */
export const OWN_FOLDER = "/run/assent";

/** The ports of its loopback that lead to a service of the outlet. They are above those that Linux hands out. */
export const SERVICE_PORTS = { proxy: 61000, program: 61001 } as const;

/** The same for any back end. One that cannot mount, or shares the host's loopback, chooses others for each sandbox. */
export interface Inside {
  readonly folder: string;
  readonly ports: { readonly proxy: number; readonly program?: number };
}

export const IN_OVERLAYS: Inside = { folder: OWN_FOLDER, ports: SERVICE_PORTS };
