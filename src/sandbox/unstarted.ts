/** The sandbox could not be set up, so nothing ran. */
export class SandboxUnstarted extends Error {
  constructor(readonly why: string) {
    super(`The sandbox did not start, so nothing ran: ${why}`);
  }
}
