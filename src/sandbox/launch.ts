/** All that Assent's own scripts start with. In the editor, `execPath` is Electron. */
export const NODE_VARIABLES = { PATH: "/usr/bin:/bin", ELECTRON_RUN_AS_NODE: "1" };

/** How a back end starts one sandbox, and finds it afterwards. */
export interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  /** The id of the first process inside, once there is one. `launched` is that of `program`. */
  firstProcess(launched: number | undefined): number | undefined;
}
