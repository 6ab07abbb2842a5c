import type { Call } from "../call";
import type { Table } from "../program";
import { CLOUDS } from "./containers/clouds";
import { DOCKER } from "./containers/docker";
import { DESTRUCTIVE, EXACT, group, needing } from "./group";

const OTHER_CLUSTER = "--kubeconfig -s --server --token --as --as-group --user --cluster";

function forcesSecrets(call: Call): void {
  for (const word of call.operands) if (/(^|,)secrets?([,./]|$)/i.test(word)) call.force(word);
}

export const CONTAINERS: Table = {
  ...DOCKER,
  ...needing("network", CLOUDS),
  "kubectl oc": {
    power: "named",
    global: true,
    data: `-n --namespace --context --request-timeout ${OTHER_CLUSTER}`,
    forces: `${OTHER_CLUSTER} --insecure-skip-tls-verify`,
    commands: {
      "get describe": {
        flags: "-A -w",
        data: "-o --output -l --selector --field-selector --sort-by",
        // A manifest or a raw path may name a secret.
        forces: "--raw -f --filename -k --kustomize",
        refine: forcesSecrets,
      },
      "logs top explain events version cluster-info api-resources api-versions wait diff": { data: "-l --selector" },
      "apply label annotate scale": { mentions: "-f --filename -k --kustomize", forces: "--all" },
      "rollout auth set": group({}),
      create: { commands: { "secret token": DESTRUCTIVE } },
      config: { commands: { view: { forces: "--raw --flatten" }, "set set-credentials": DESTRUCTIVE } },
      "exec run cp debug attach port-forward proxy edit patch rsh": EXACT,
      "delete drain replace": DESTRUCTIVE,
    },
    examples: {
      "kubectl get pods -n a -o wide": "run(kubectl get *)",
      "kubectl -n a logs web": "run(kubectl -n a logs *)",
      "kubectl get pods,secrets": "forced pods,secrets",
      "kubectl get --raw /api": "forced --raw",
      "kubectl rollout status a": "run(kubectl rollout status *)",
      "kubectl config view --raw": "forced --raw",
      "kubectl exec web -- ls": "exact",
      "kubectl delete pod a": "forced delete",
    },
  },
  helm: {
    power: "named",
    global: true,
    data: "-n --namespace --kube-context --kubeconfig --kube-apiserver --post-renderer",
    forces: "--kubeconfig --kube-apiserver --post-renderer",
    commands: {
      "list ls status history": {},
      "lint version": { needs: "nothing" },
      "template install upgrade": { data: "--set --set-string --version", writes: "--output-dir" },
      "repo dependency dep show search": group({}),
      // A release's values hold its secrets.
      "get push registry": EXACT,
      "uninstall delete del un rollback plugin": DESTRUCTIVE,
    },
    examples: {
      "helm list -A": "run(helm list *)",
      "helm template a --post-renderer regen": "forced --post-renderer",
      "helm uninstall a": "forced uninstall",
    },
  },
  "terraform tofu": {
    needs: "network",
    power: "named",
    prints: "--version -version",
    enters: "-chdir",
    commands: {
      validate: { needs: "nothing", power: "@checks", flags: "-json -no-color" },
      fmt: { needs: "nothing" },
      init: { forces: "-force-copy -migrate-state -from-module -plugin-dir" },
      plan: { data: "-var -target", writes: "-out -generate-config-out" },
      "workspace providers": group({}),
      // The state holds secrets.
      "show output console import login": EXACT,
      state: { commands: { list: {}, "show pull": EXACT, "rm mv push replace-provider": DESTRUCTIVE } },
      "apply destroy taint force-unlock": DESTRUCTIVE,
    },
    examples: {
      "terraform -chdir=lib validate": "@checks",
      "terraform plan -out=a.plan": "writes a.plan; run(terraform plan *)",
      "tofu apply -auto-approve": "forced apply",
      "terraform state rm a": "forced rm",
    },
  },
};
