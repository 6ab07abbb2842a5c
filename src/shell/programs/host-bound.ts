import type { HostNeed } from "../../policy/effects";
import { nameOf } from "../../policy/places";
import { bareName } from "../../policy/run-match";
import { namesIn } from "../options";

// What the sandbox cannot serve, among programs and tasks whose words no table reads.

const PROGRAMS: Readonly<Partial<Record<HostNeed, string>>> = {
  network: `vercel netlify wrangler fly flyctl heroku railway firebase supabase doctl hcloud gsutil bq rclone s3cmd pulumi cdk
    sam serverless ansible ansible-playbook argocd flux eksctl vault op stripe sentry-cli eas tea hub jira acli svn hf
    huggingface-cli kaggle modal yt-dlp tailscale conda mamba micromamba corepack nvm fnm asdf pyenv claude codex gemini
    aider coderabbit mgrep opencode copilot ollama rustup ip ifconfig arp iptables nft tcpdump`,
  repository: "jj",
  containers: `kind minikube k3d k3s k9s colima limactl vagrant multipass virsh lxc incus buildah skopeo crictl ctr act
    devcontainer`,
  processes: "top htop pstree fuser renice disown",
  system: `service journalctl dmesg sysctl modprobe loginctl systemd-run busctl dbus-send gdbus nmcli nvidia-smi adb
    pg_isready pg_dump pg_restore pg_ctl createdb dropdb mysqldump mongo sqlcmd clickhouse-client code cursor gio
    notify-send xclip xsel xdotool wslview explorer gpg secret-tool security defaults nix-instantiate nix-store pm2
    supervisorctl zellij tmuxinator tmuxp workmux`,
};
const NEEDS = Object.keys(PROGRAMS) as HostNeed[];

const SIGNED_IN_TASK = /^(deploy|publish|release|push|upload|login|provision)(?![a-z])/;
const DOWNLOADING_TASK = /^(install|pull|fetch|download|upgrade)(?![a-z])|^deps\.(get|update)$/;
const DATA_FILE = /\.(ya?ml|json|toml|md|txt|log|test|spec)$/;
const CONTAINER_TASK = /(^|[:_-])(docker|compose)([:_-]|$)/;

export function needOfName(path: string): HostNeed | undefined {
  const name = bareName(path);
  return (
    NEEDS.find((need) => namesIn(PROGRAMS[need]).includes(name)) ?? (path.includes("/") ? needOfTask(path) : undefined)
  );
}

/** For a subcommand, target or script, as far as its name tells: `deploy`, `tools/deploy.sh`. */
export function needOfTask(word: string): HostNeed | undefined {
  const name = nameOf(word).replace(/\.(sh|py|rb|[cm]?[jt]s)$/, "");
  if (!/^[\w:.-]{1,100}$/.test(name) || DATA_FILE.test(name)) return undefined;
  if (SIGNED_IN_TASK.test(name)) return "network";
  return CONTAINER_TASK.test(name) ? "containers" : DOWNLOADING_TASK.test(name) ? "web" : undefined;
}
