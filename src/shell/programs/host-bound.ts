import type { HostNeed } from "../../policy/effects";
import { bareName } from "../../policy/run-match";
import { lookUp, type Program } from "../program";

// What the sandbox cannot serve, among programs and tasks whose words no table reads.

const PROGRAMS: Readonly<Record<string, Program & { readonly needs: HostNeed }>> = {
  [`vercel netlify wrangler fly flyctl heroku railway firebase supabase doctl hcloud gsutil bq rclone s3cmd pulumi cdk sam
    serverless ansible ansible-playbook argocd flux eksctl vault op stripe sentry-cli eas tea hub jira acli svn hf
    huggingface-cli kaggle modal yt-dlp tailscale conda mamba micromamba corepack nvm fnm asdf pyenv claude codex gemini
    aider opencode copilot ollama ip ifconfig arp iptables nft tcpdump`]: { needs: "network" },
  "kind minikube k3d k3s k9s colima limactl vagrant multipass virsh lxc incus buildah skopeo crictl ctr act devcontainer":
    { needs: "containers" },
  "top htop pstree fuser renice pm2 supervisorctl zellij disown": { needs: "processes" },
  [`service journalctl dmesg sysctl modprobe loginctl systemd-run busctl dbus-send gdbus nmcli nvidia-smi adb pg_isready
    pg_dump pg_restore pg_ctl createdb dropdb mysqldump mongo sqlcmd clickhouse-client code cursor gio notify-send xclip
    xsel xdotool wslview explorer gpg secret-tool security defaults`]: { needs: "system" },
  jj: { needs: "repository" },
};

const REMOTE_TASK =
  /^(install|deploy|publish|release|push|pull|fetch|upload|download|login|upgrade|provision)(?![a-z])/;
const CONTAINER_TASK = /(^|[:_-])(docker|compose)([:_-]|$)/;

export function needOfName(path: string): HostNeed | undefined {
  return (lookUp(PROGRAMS, bareName(path)) as (typeof PROGRAMS)[string] | undefined)?.needs;
}

/** For a subcommand, script or target, as far as its name tells. */
export function needOfTask(name: string): HostNeed | undefined {
  if (!/^[\w:-]{1,100}$/.test(name)) return undefined;
  return REMOTE_TASK.test(name) ? "network" : CONTAINER_TASK.test(name) ? "containers" : undefined;
}
