import type { Call } from "../../call";
import type { Program, Table } from "../../program";
import { DESTRUCTIVE, EXACT, group } from "../group";
import { alsoSpelled } from "../synonyms";

/** A mount hands its source to the container. */
function mentionsMounts(call: Call): void {
  for (const volume of call.values("-v --volume")) call.mention(/^(?:[a-z]:(?=[\\/]))?[^:]*/i.exec(volume)![0]);
  for (const fields of call.values("--mount --secret")) for (const field of fields.split(",")) call.mention(field);
}

const QUERY = { data: "--format --filter --since --until --tail" } as const;

const RUN: Program = {
  ...EXACT,
  flags: "-d -i -t -T",
  data: "-v --volume --mount -e --env",
  forces: "--privileged",
  refine: mentionsMounts,
};

const BUILD: Program = {
  data: "-t --tag --target --platform --build-arg --secret",
  mentions: "-f --file",
  forces: "--push --secret --ssh --allow -o --output --build-context --cache-to --builder",
  refine(call) {
    mentionsMounts(call);
    if (call.strays || call.operands.some((word) => word.includes(":"))) call.power = "exact";
  },
};

const COMPOSE = {
  flags: "--dry-run --compatibility",
  data: "-p --project-name --profile --progress --ansi --parallel",
  mentions: "-f --file --env-file --project-directory",
  commands: {
    "ps ls logs top images port events version": QUERY,
    "start stop restart pull pause unpause wait": {},
    build: BUILD,
    "up create": { flags: "-d", forces: "-V --renew-anon-volumes" },
    down: { data: "-t --timeout", forces: "-v --volumes --rmi" },
    "run exec": RUN,
    // `config` prints the values of .env.
    "cp config convert push publish": EXACT,
    "rm kill": DESTRUCTIVE,
  },
} satisfies Program;

const OBJECT_COMMANDS = {
  "ps ls list images logs inspect top stats port history diff info version events df search show": QUERY,
  "start stop restart pause unpause wait pull tag": {},
  "build bake": BUILD,
  "run exec create": RUN,
  "cp attach push save load export import commit login use": EXACT,
  "rm rmi remove prune kill reset": DESTRUCTIVE,
} satisfies Program["commands"];

/** `docker container rm` is `docker rm`, and `docker image rm` is `docker rmi`. */
function withoutObject({ words, parsed }: Call): string[] {
  const [, object = 0, verb = words.length] = parsed.path;
  const [name = "", ...rest] = words.slice(verb);
  const [listing, removing] = words[object] === "image" ? ["images", "rmi"] : ["ps", "rm"];
  const short = /^(ls|list)$/.test(name) ? listing : /^(rm|remove)$/.test(name) ? removing : name;
  return [...words.slice(0, object), short, ...rest];
}

export const DOCKER: Table = {
  "docker podman nerdctl": {
    power: "named",
    prints: "--version -v --help",
    flags: "-D --debug",
    data: "-l --log-level -H --host -c --context --config --url --connection",
    forces: "-H --host -c --context --config --url --connection",
    commands: {
      ...OBJECT_COMMANDS,
      "container image": alsoSpelled({ commands: OBJECT_COMMANDS }, withoutObject),
      "volume network system builder buildx context manifest pod machine": {
        commands: OBJECT_COMMANDS,
      },
      "service stack swarm node secret config plugin": group({}),
      compose: COMPOSE,
    },
    examples: {
      "docker ps -a --format '{{.Names}}'": "run(docker ps *)",
      "docker image ls": "run(docker image ls *)",
      "docker build -t a .": "run(docker build *)",
      "docker build ~": "exact",
      "docker run --rm -v ~/.ssh:/k alpine": "reads ~/.ssh; exact",
      "docker -H tcp://example.com ps": "forced -H",
      "docker system prune -af": "forced prune",
      "docker compose -f a.yml up -d": "run(docker compose -f a.yml up *)",
      "docker compose down -v": "forced -v",
      "docker compose": "exact",
    },
  },
  "docker-compose podman-compose": {
    ...alsoSpelled(COMPOSE, ({ words: [name = "", ...rest] }) => [
      /podman/i.test(name) ? "podman" : "docker",
      "compose",
      ...rest,
    ]),
    power: "named",
    prints: "--version --help",
    examples: { "docker-compose logs -f web": "run(docker-compose logs *)", "docker-compose exec web sh": "exact" },
  },
};
