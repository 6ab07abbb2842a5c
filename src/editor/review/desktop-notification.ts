import { spawn } from "node:child_process";
import { homedir } from "node:os";
import path from "node:path";

const BALLOON =
  "Add-Type -AssemblyName System.Windows.Forms; $n = New-Object Windows.Forms.NotifyIcon; " +
  "$n.Icon = [Drawing.SystemIcons]::Information; $n.Visible = $true; " +
  "$n.ShowBalloonTip(8000, 'Assent', $env:ASSENT_MESSAGE, 'Info'); Start-Sleep 8; $n.Dispose()";

/** The message is never part of a script: it is an argument, or the variable ASSENT_MESSAGE. */
export function notifierFor(platform: NodeJS.Platform, message: string): [program: string, args: string[]] {
  switch (platform) {
    case "darwin": {
      const script = ["on run argv", 'display notification (item 1 of argv) with title "Assent"', "end run"];
      return ["/usr/bin/osascript", [...script.flatMap((line) => ["-e", line]), message]];
    }
    case "win32": {
      const folder = path.win32.join(process.env.SystemRoot ?? "C:\\Windows", "System32/WindowsPowerShell/v1.0");
      return [path.win32.join(folder, "powershell.exe"), ["-NoProfile", "-NonInteractive", "-Command", BALLOON]];
    }
    default:
      // The body may hold markup.
      return ["notify-send", ["--app-name=Assent", "--", "Assent", message.replace(/[<>&\\]/g, " ")]];
  }
}

/** VS Code has no API for this. A machine with no notifier, such as a remote one, still has the status bar's count. */
export function notifyDesktop(message: string): void {
  const env = { ...process.env, ASSENT_MESSAGE: message };
  spawn(...notifierFor(process.platform, message), { cwd: homedir(), env, stdio: "ignore", windowsHide: true })
    .on("error", () => undefined)
    .unref();
}
