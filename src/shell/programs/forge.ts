import { isUnknown } from "../../policy/words";
import type { Call } from "../call";
import type { Program, Table } from "../program";
import { isPlainEndpoint, startsInRepository, withAnyIds } from "./forge/endpoints";
import { onlyAsks, onlyConverses } from "./forge/graphql";
import { isGitLab, judgeComment, judgeConversing } from "./forge/own-repository";
import { bringsFiles } from "./git/work-tree";
import { DESTRUCTIVE, EXACT, forceGiven, forceUnlisted, forceValues, group } from "./group";

const OWN_HOST = /^(https:\/\/)?(www\.)?(github|gitlab)\.com\//i;
const READS_ENVIRONMENT = /(?<![.\w])env\b|\bENV\b/;
const HARMLESS_HEADER = /^(accept|content-type|x-github-api-version):[ -~]*$/i;
const FIELDS = "-f --raw-field -F --field";

/** The client would take its token, and these words, to whichever host they name. */
function staysOnForge(call: Call): void {
  const hasHost = (repo: string): boolean =>
    /[:@]/.test(repo) || (repo.split("/").length > 2 && (!isGitLab(call) || /^[^/]*\./.test(repo)));
  const namesRepo = call.words[call.parsed.path[1]!] === "repo";
  for (const word of call.operands) {
    if ((namesRepo ? hasHost(word) : /^([a-z+]+:)?\/\//i.test(word)) && !OWN_HOST.test(word)) call.force(word);
  }
  forceValues(call, "-R --repo", (repo) => hasHost(repo) && !OWN_HOST.test(repo));
  forceValues(call, "-q --jq", (filter) => READS_ENVIRONMENT.test(filter));
  const { options } = call.parsed;
  for (const [index, { role, at }] of options.entries()) {
    if (role !== "unlisted") continue;
    const [word = "", next] = call.words.slice(at, at + 2);
    const following = options[index + 1]?.at === at + 1 ? options[index + 1] : undefined;
    // A cluster may end in `-q`. An option may take the next word, so that what seemed to be data is an option.
    if (/^-[^-]./s.test(word) || next === "--" || following?.value?.match(/^-./s)) call.force(word);
  }
}

const READ = {
  power: "@forge-read",
  data: `-q --jq -t --template --json -L --limit -S --search --state --label --author --assignee --base --head --branch
    --workflow --commit --event --status --user --job --interval --created --sort --order --owner --output --per-page`,
  forces: "-w --web --hostname --show-token",
  refine: staysOnForge,
} as const;

/** Here `-w` is `--workflow`. */
const READ_RUNS = { ...READ, data: `${READ.data} -w`, forces: "--web --hostname" } as const;

const WRITE = {
  power: "named",
  data: `-t --title -b --body -n --notes --description --message --subject --comment --label --add-label --remove-label
    --assignee --reviewer --milestone -B --base -H --head --reason`,
  reads: "-F --body-file --notes-file",
  forces: "--admin --hostname -e --editor -w --web --recover",
  refine: staysOnForge,
} as const;

const CONVERSE: Program = {
  ...WRITE,
  refine(call) {
    staysOnForge(call);
    judgeConversing(call);
  },
};

/** Here `-d` also deletes the branch. */
const CLOSE = {
  ...WRITE,
  flags: "-s -m -r",
  data: `${WRITE.data} -c`,
  forces: `${WRITE.forces} -d --delete-branch --remove-source-branch`,
} as const;

/** A grant names the endpoint and any method before it. Its `*` may add nothing but the usual POST. */
function writesTo(call: Call, endpoint: string): void {
  call.power = endpoint === "" ? "exact" : "named";
  call.nameUpTo(0);
  call.patterns = [[endpoint, withAnyIds(endpoint)]];
  if (!isPlainEndpoint(endpoint)) call.force(endpoint);
  const methods = call.parsed.options.filter(({ name }) => name === "-X" || name === "--method");
  for (const given of methods) {
    if (given.at >= call.named && (methods.length > 1 || !/^POST$/i.test(given.value ?? ""))) forceGiven(call, given);
  }
  for (const field of call.values(FIELDS)) if (field.startsWith("force=")) call.force(field);
}

/** Every mutation has this one endpoint, which a grant spells out. So it is the document that is forced. */
function graphql(call: Call, endpoint: string): void {
  const documents = call.values(FIELDS).filter((field) => field.startsWith("query"));
  if (endpoint !== "graphql") call.force(endpoint);
  forceValues(call, "--input", () => true);
  if (documents.every(onlyAsks)) return;
  writesTo(call, endpoint);
  for (const document of documents) if (!onlyConverses(document)) call.force(document);
}

function api(call: Call): void {
  staysOnForge(call);
  forceUnlisted(call);
  const [endpoint = ""] = call.operands;
  const methods = call.values("-X --method");
  const fields = call.values(FIELDS);
  if (endpoint.includes("://")) call.force(endpoint);
  forceValues(call, "-H --header", (header) => !HARMLESS_HEADER.test(header));
  for (const field of fields) if (isUnknown(field.split("=")[0]!)) call.mention(field);
  for (const field of call.values("-F --field")) {
    const value = field.slice(field.indexOf("=") + 1);
    if (value.startsWith("@")) call.use("reads", value.slice(1));
    else if (isUnknown(value.slice(0, 1))) call.unknown("sends a field that may name a file");
  }
  forceValues(call, "-X --method", (method) => !/^(GET|HEAD|POST|PATCH|PUT)$/i.test(method));
  const method = methods.at(-1) ?? (fields.length > 0 || call.has("--input") ? "POST" : "GET");
  const reads = /^(GET|HEAD)$/i.test(method);
  for (const word of call.operands) if (!reads || !startsInRepository(word)) call.mention(word);
  if (/graphql/i.test(endpoint) && (!endpoint.startsWith("repos/") || endpoint.includes(".."))) graphql(call, endpoint);
  else if (!reads) writesTo(call, endpoint);
  if (/^POST$/i.test(method) && call.operands.length === 1) judgeComment(call, endpoint);
}

const API: Program = {
  power: "@forge-read",
  flags: "-i --include --paginate --slurp --silent",
  data: `${FIELDS} -X --method -H --header -q --jq -t --template --cache -p --preview --hostname`,
  reads: "--input",
  forces: "--hostname --verbose",
  operands: ["data"],
  refine: api,
};

const SHARED = {
  api: API,
  issue: group({
    "view list ls status": READ,
    "create new comment note edit update": CONVERSE,
    "reopen pin unpin lock unlock develop": WRITE,
    close: CLOSE,
    "delete transfer": DESTRUCTIVE,
  }),
  release: group({
    "view list ls": READ,
    "create edit upload": { ...WRITE, forces: `${WRITE.forces} --clobber` },
    download: { writes: "-D --dir -O --output", forces: "--clobber", refine: staysOnForge },
    "delete delete-asset": DESTRUCTIVE,
  }),
  repo: group({
    "view list ls": READ,
    "create fork clone": EXACT,
    "delete archive rename edit transfer deploy-key": DESTRUCTIVE,
  }),
  label: group({ "list ls": READ, "create edit": WRITE, delete: DESTRUCTIVE }),
  auth: {
    ...DESTRUCTIVE,
    commands: {
      status: { power: "@forge-read", flags: "-a --active", forces: "-t --show-token -h --hostname" },
      "token login logout refresh switch setup-git git-credential": {},
    },
    operands: ["data"],
  },
  version: { power: "known" },
  // They hold credentials, publish files, or decide what later commands run.
  "secret variable alias extension extensions ext config ssh-key gpg-key token codespace cs gist snippet": DESTRUCTIVE,
} satisfies Program["commands"];

const CHANGE_REQUESTS = group({
  "view list ls diff checks status": READ,
  "create new comment note edit update ready": CONVERSE,
  "review approve reopen update-branch lock unlock": WRITE,
  "merge close": CLOSE,
  "checkout co": {
    forces: "-f --force",
    refine(call) {
      staysOnForge(call);
      bringsFiles(call, { unknown: true });
    },
  },
  delete: DESTRUCTIVE,
});

const CLIENT = { power: "named", prints: "--version --help", global: true, data: "-R --repo" } as const;

export const FORGE: Table = {
  gh: {
    ...CLIENT,
    commands: {
      ...SHARED,
      pr: CHANGE_REQUESTS,
      run: group({
        "list ls": READ_RUNS,
        "view watch": READ,
        "rerun cancel": WRITE,
        download: { writes: "-D --dir", refine: staysOnForge },
        delete: DESTRUCTIVE,
      }),
      // One workflow may test, and the next deploy.
      workflow: group({ "view list ls": READ, "run enable disable": EXACT }),
      "cache ruleset project org": group({ "view list ls check item-list field-list": READ }),
      search: group({ "code commits issues prs repos": READ }),
      status: READ,
    },
    examples: {
      "gh pr view 3 -R a/b --json title -q .env": "@forge-read",
      "gh run list -w ci -L5": "@forge-read",
      "gh pr view 3 --web": "forced --web",
      "gh pr view -R example.com/a/b": "forced example.com/a/b",
      "gh repo view example.com/a/b": "forced example.com/a/b",
      "gh pr diff https://github.com/a/b/pull/3": "@forge-read",
      "gh pr diff https://example.com/a/b/pull/3": "forced https://example.com/a/b/pull/3",
      "gh pr list --json id --jq env.A": "forced env.A",
      "gh pr view --json id -cq env": "forced -cq",
      "gh pr list --json id -A --json --jq env": "forced -A",
      "gh pr merge --help": "nothing",
      "gh pr --help merge": "forced --help",
      "gh pr create --fill": "@pull-request",
      "gh pr edit 3 --title a": "@pull-request",
      "gh issue comment 3 -b a": "@pull-request",
      "gh issue comment 3 -b a -R a/b": "run(gh issue comment *)",
      'gh pr create -t a --body "$(cat todo.txt)"': "reads todo.txt; @pull-request",
      "gh issue comment 3 -F .env": "reads .env; @pull-request",
      "gh pr merge 3 --admin": "forced --admin",
      "gh pr merge 3 -sd": "forced -sd",
      "gh repo delete a/b": "forced delete",
      "gh auth status": "@forge-read",
      "gh auth status -t": "forced -t",
      "gh auth token": "forced token",
      "gh api repos/a/b/pulls --paginate": "@forge-read",
      "gh api -X GET search/issues -f q=a": "@forge-read",
      "gh api repos/a/b/issues -F body=@.env": "reads .env; run(gh api repos/a/b/issues *)",
      "gh api -X PATCH repos/a/b/issues/3 -f a=b": "run(gh api -X PATCH repos/a/b/issues/3 *)",
      "gh api repos/a/b/issues/3 -X PUT": "forced PUT",
      'gh api "repos/a/b/actions/jobs/$(cat todo.txt)/logs"': "reads todo.txt; @forge-read",
      "gh api graphql -f query='mutation { addReaction { a } }'": "run(gh api graphql *)",
      "gh api repos/a/b -XDELETE": "forced -XDELETE",
      "gh api https://example.com/a": "forced https://example.com/a",
      "gh api graphql -f query='{ viewer { login } }'": "@forge-read",
      "gh api graphql -f query='mutation { a }'": "forced query=mutation { a }",
      "gh api graphql -F query=@todo.txt": "reads todo.txt; forced query=@todo.txt",
    },
  },
  glab: {
    ...CLIENT,
    commands: {
      ...SHARED,
      mr: CHANGE_REQUESTS,
      "ci pipeline": group({ "list status trace get": READ, "run trigger": EXACT, delete: DESTRUCTIVE }),
    },
    examples: {
      "glab mr view 3 -R a/b/c": "@forge-read",
      "glab mr note 3": "@pull-request",
      "glab mr merge 3": "run(glab mr merge *)",
    },
  },
};
