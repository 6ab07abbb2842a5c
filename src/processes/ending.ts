/** How a command ended. */
export type Ending =
  | { readonly kind: "exited"; readonly code: number | string }
  | { readonly kind: "stopped" }
  | { readonly kind: "timeout"; readonly seconds: number };
