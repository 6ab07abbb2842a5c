import type { ScriptedCall } from "./model-wire";

export const command = (command: string): ScriptedCall => ({ tool: "execute_command", input: { command } });
export const read = (path: string): ScriptedCall => ({ tool: "read_file", input: { path } });
export const write = (path: string, content: string): ScriptedCall => ({
  tool: "write_file",
  input: { path, content },
});
export const remove = (path: string): ScriptedCall => ({ tool: "delete_file", input: { path } });
export const edit = (path: string, old_string: string, new_string: string): ScriptedCall => ({
  tool: "edit_file",
  input: { path, old_string, new_string },
});

export const plan = (plan: string): ScriptedCall => ({ tool: "present_plan", input: { plan } });

export const oneTurnEach = (calls: ScriptedCall[]) => calls.map((call) => ({ calls: [call] }));

export const numberedLines = (count: number, name = "line") =>
  Array.from({ length: count }, (_, line) => `export const ${name}${line} = compute(${line}, "${name}");\n`).join("");
