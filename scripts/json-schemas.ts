import { toJSONSchema } from "zod/mini";
import { snakeCase } from "../src/config/names";
import { OPTION_NAMES, optionNamed, SURFACES, type OptionName } from "../src/config/options";

type Schema = Record<string, unknown>;

function schemaOf(name: OptionName): Schema {
  const { schema, many, description, fallback } = optionNamed(name);
  const item: Schema = toJSONSchema(schema(), { target: "draft-7" });
  delete item.$schema;
  const whole =
    many === "list"
      ? { type: "array", items: item }
      : many === "map"
        ? { type: "object", additionalProperties: item }
        : item;
  const shape =
    { timeout: { anyOf: [item, { const: "none" }] }, guardrails: { anyOf: [item, whole] } }[name as "timeout"] ?? whole;
  return {
    ...shape,
    default:
      fallback ?? (many === "list" ? [] : many === "map" ? {} : item.type === "string" && !item.enum ? "" : undefined),
    description,
  };
}

function block(names: readonly OptionName[], spell: (name: string) => string, more: Schema = {}): Schema {
  const properties = names.flatMap((name) =>
    [spell(name), ...(optionNamed(name).aliases ?? [])].map((key) => [key, schemaOf(name)]),
  );
  return {
    type: "object",
    additionalProperties: false,
    properties: { ...(Object.fromEntries(properties) as Schema), ...more },
  };
}

const inGroup = (group: string | undefined): OptionName[] =>
  OPTION_NAMES.filter((name) => optionNamed(name).group === group);

function approval(): Schema {
  const description =
    "Who answers requests, and which calls need one. `true`, `false` or a backend's name may stand for the block.";
  return {
    anyOf: [block(inGroup("approval"), snakeCase), { type: ["boolean", "null"] }, { enum: schemaOf("backend").enum }],
    description,
  };
}

/** For `config.yaml`. Assent itself also takes other spellings of the keys. */
export function yamlSchema(): Schema {
  const options = block(inGroup(undefined), snakeCase, {
    approval: approval(),
    permissions: block(inGroup("permissions"), snakeCase),
  });
  const surfaces = Object.fromEntries(SURFACES.map((surface) => [surface, { $ref: "#/definitions/options" }]));
  const ownToTop = {
    surfaces: {
      type: "object",
      additionalProperties: false,
      properties: surfaces,
      description: "Options for one front end alone.",
    },
  };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    ...options,
    properties: { ...(options.properties as Schema), ...ownToTop },
    definitions: { options },
  };
}

/** The `contributes.configuration.properties` of package.json. */
export function settingsContribution(): Schema {
  const setting = ({ description, ...schema }: Schema, scope: string): Schema => ({
    ...schema,
    scope,
    markdownDescription: description,
  });
  const names = [...inGroup("permissions"), ...inGroup(undefined)];
  const settings = names.map((name) => [
    `assent.${name}`,
    setting(schemaOf(name), optionNamed(name).many === "list" ? "resource" : "window"),
  ]);
  return {
    ...(Object.fromEntries(settings) as Schema),
    "assent.approval": setting({ ...approval(), default: null }, "window"),
  };
}
