import type { Call } from "../../call";
import type { Table } from "../../program";

const DESTROYS =
  /(^|-)(delete|remove|rm|rb|destroy|terminate|purge|reset|deregister|revoke|disable|drop|abandon|deallocate)(-|$)/;
const REVEALS =
  /secret|password|credential|token|decrypt|^(configure|keys?|kms|keyvault|login|assume-role.*|get-parameter.*|.*access-key|.*connection-string)$/;
/** What these do lies in their further words. */
const OPEN_ENDED =
  /^(ssh|scp|cp|mv|sync|rsync|exec|execute.*|invoke|call|rest|send-command|start-session|run-command|extension|components|alias)$/;
const VERB =
  /^(list|ls|show|describe|get|read|tail|create|update|set|add|deploy|start|stop|restart|submit|info|version)(-|$)/;
const MAX_COMMAND_WORDS = 6;

/** A grant names the words up to the verb, which `verbOf` finds. */
function cloud(verbOf: (words: readonly string[]) => number): (call: Call) => void {
  return (call) => {
    const { operands, parsed, words } = call;
    const verb = verbOf(operands.slice(0, MAX_COMMAND_WORDS));
    const verbAt = parsed.operands[verb];
    // An unknown option's value could pass for the service.
    const isClear = verbAt !== undefined && !parsed.options.some(({ role, at }) => role === "unlisted" && at < verbAt);
    const command = operands.slice(0, isClear ? verb + 1 : MAX_COMMAND_WORDS);
    for (const word of command) if (DESTROYS.test(word) || REVEALS.test(word)) call.force(word);
    for (const word of words) {
      const file = /^(?:[\w-]+=)?fileb?:\/\/(.+)/s.exec(word)?.[1];
      if (file !== undefined) call.use("reads", file);
    }
    if (isClear && !command.some((word) => OPEN_ENDED.test(word))) call.nameUpTo(verb);
    else call.power = "exact";
  };
}

export const CLOUDS: Table = {
  aws: {
    power: "named",
    prints: "--version",
    flags: "--no-cli-pager --no-paginate",
    data: "--region --profile --output --query --color --endpoint-url",
    forces: "--endpoint-url --no-verify-ssl --with-decryption --debug",
    refine: cloud(() => 1),
    examples: {
      "aws ec2 describe-instances --region a": "run(aws ec2 describe-instances *)",
      "aws --profile a s3 ls": "run(aws --profile a s3 ls *)",
      "aws s3": "exact",
      "aws s3 cp .env s3://a": "reads .env; exact",
      "aws s3 rm s3://a": "forced rm",
      "aws sqs send-message --message-body file://.env":
        "reads .env; run(aws sqs send-message --message-body file://.env)",
      "aws ecr get-login-password": "forced get-login-password",
    },
  },
  "gcloud az": {
    power: "named",
    prints: "--version",
    flags: "-q --quiet",
    data: "--project --region --zone --format --filter --subscription -g --resource-group -o --output --query",
    forces: "--impersonate-service-account --flags-file --log-http --debug",
    refine: cloud((words) => words.findIndex((word, at) => at > 0 && (VERB.test(word) || DESTROYS.test(word)))),
    examples: {
      "gcloud compute instances describe a": "run(gcloud compute instances describe *)",
      "gcloud compute ssh list": "exact",
      "gcloud auth print-access-token": "forced print-access-token",
      "az group delete -n a": "forced delete",
      "az keyvault secret show -n a": "forced keyvault secret",
    },
  },
};
