// Gemini takes no $ref and no mixed enum. Anthropic and OpenAI take no anyOf, oneOf or allOf at the top.
// llama.cpp takes no `true` or `false` as a schema. The server checks the arguments against its own schema, so the model
// may be given a looser one.
import { isRecord } from "../../base/records";

type Schema = Record<string, unknown>;

/** Below what Gemini's client converts. */
const MAX_NODES = 2000;
const MAX_DEPTH = 40;
const HOLDS_SCHEMAS =
  /^(items|prefixItems|additionalProperties|propertyNames|contains|not|if|then|else|(any|one|all)Of)$/;
const NAMES_SCHEMAS = /^(properties|patternProperties|dependentSchemas)$/;
/** For `true`. To llama.cpp an empty schema means an object. */
const ANY: Schema = { description: "Any value." };

/** A tool's schema in a form that every provider takes. Throws where it is too large. */
export function portableSchema(root: Schema): Schema {
  let nodes = 0;
  const plain = (given: unknown, followed: readonly unknown[], depth: number): unknown => {
    if (Array.isArray(given))
      return given.flatMap((each) => (each === false ? [] : [plain(each, followed, depth + 1)]));
    if (given === true) return ANY;
    if (!isRecord(given)) return given;
    if (++nodes > MAX_NODES || depth > MAX_DEPTH) throw new Error("its schema is too large");
    const { $ref, ...rest } = given;
    if (typeof $ref === "string") {
      const target = targetOf($ref, root);
      const inner = target && !followed.includes(target) ? target : { type: target?.type ?? "object" };
      return plain({ ...inner, ...rest }, [...followed, target], depth + 1);
    }
    const below = (value: unknown): unknown => plain(value, followed, depth + 1);
    const entries = Object.entries(withPlainEnum(rest)).flatMap(([key, value]): [string, unknown][] => {
      if (key === "$defs" || key === "definitions") return [];
      if (typeof value === "boolean" && HOLDS_SCHEMAS.test(key))
        return key === "additionalProperties" ? [[key, value]] : [];
      if (!NAMES_SCHEMAS.test(key) || !isRecord(value)) return [[key, HOLDS_SCHEMAS.test(key) ? below(value) : value]];
      const possible = Object.entries(value).filter(([, each]) => each !== false);
      return [[key, Object.fromEntries(possible.map(([name, each]) => [name, below(each)]))]];
    });
    // OpenAI and Gemini refuse an array without items.
    return { ...([rest.type].flat().includes("array") && { items: ANY }), ...Object.fromEntries(entries) };
  };
  return asOneObject(plain(root, [root], 0) as Schema);
}

function targetOf(reference: string, root: Schema): Schema | undefined {
  const [start, ...steps] = decodeURIComponent(reference).split("/");
  const target = steps.reduce<unknown>(
    (at, step) => (at as Schema | undefined)?.[step.replaceAll("~1", "/").replaceAll("~0", "~")],
    start === "#" ? root : undefined,
  );
  return target === true ? ANY : isRecord(target) ? target : undefined;
}

/** Values that are not all text are named in the description instead. */
function withPlainEnum(schema: Schema): Schema {
  const { enum: listed, const: only, ...rest } = schema;
  const values = listed ?? (only === undefined ? undefined : [only]);
  if (!Array.isArray(values)) return rest;
  if ((rest.type ?? "string") === "string" && values.length > 0 && values.every((each) => typeof each === "string"))
    return schema;
  return { ...rest, description: [rest.description, `One of ${JSON.stringify(values)}.`].filter(Boolean).join(" ") };
}

function asOneObject({ anyOf, oneOf, allOf, ...rest }: Schema): Schema {
  const partsOf = (list: unknown): Schema[] => (Array.isArray(list) ? list.filter(isRecord).map(asOneObject) : []);
  const [always, choices] = [
    [rest, ...partsOf(allOf)],
    [...partsOf(anyOf), ...partsOf(oneOf)],
  ];
  const forms = new Map<string, Map<string, unknown>>();
  for (const [name, form] of [...always, ...choices].flatMap(({ properties }) => Object.entries(properties ?? {})))
    forms.set(name, (forms.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(form), form));
  const properties = [...forms].map(([name, own]) => [
    name,
    own.size > 1 ? { anyOf: [...own.values()] } : [...own.values()][0],
  ]);
  const required = [
    ...new Set(always.flatMap((each) => (Array.isArray(each.required) ? (each.required as unknown[]) : []))),
  ];
  // OpenAI refuses an object without properties.
  return {
    ...rest,
    type: "object",
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
  };
}
