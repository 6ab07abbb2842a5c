// A program of its own, since sandbox-runtime keeps one configuration for each process, and takes over its signals.
// It prints the shell command that starts a sandbox with the given settings, and that runs the words put after it.
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";

async function wrap(settings: SandboxRuntimeConfig): Promise<void> {
  // A sandbox with a loopback of its own needs none of the bridges that initialising starts.
  if (settings.network.httpProxyPort === undefined) SandboxManager.updateConfig(settings);
  else await SandboxManager.initialize(settings);
  process.stdout.write(await SandboxManager.wrapWithSandbox('exec "$0" "$@"', "/bin/sh"));
}

wrap(JSON.parse(process.argv.at(-1)!) as SandboxRuntimeConfig).catch((error: Error) => {
  process.stderr.write(error.message);
  process.exitCode = 1;
});
