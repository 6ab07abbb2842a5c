import { isComputed } from "../../policy/words";
import type { Site } from "../call";
import { addUnderstood } from "../invoke";
import { bind, Use, type Context, type Given } from "./cmdlet";
import { resolveName, type Resolved } from "./names";
import { runNative, wordsOf } from "./native";
import { pathsIn } from "./paths";
import type { Stage } from "./syntax";
import { ANY_TEXT, ANYTHING, someOf, textOf, type Value } from "./values";
import type { Outcome } from "./state";

interface Result {
  readonly output: Value;
  /** Left out where the state stays as it is. */
  readonly outcome?: Outcome;
}

const ONLY_LOOKS = /^(get|test)-/i;
/** `-OutVariable` and its kin, by any prefix or alias. */
const SETS_VARIABLE = /^.([eiopw]v$|outv|pi|(error|warning|information)v|\w*variable)/i;

/** One element of a pipeline, with its redirections. */
export function runStage(stage: Stage, context: Context): Result {
  const { state, frame, valueOf } = context;
  const { findings } = frame.site;
  const site: Site = { ...frame.site, folder: state.folder, variables: state.environment, input: undefined };
  findings.begin(stage.source);
  const head = valueOf(stage.head);
  const result = stage.args ? runCommand(textOf(head), stage, site, context) : { output: head };
  for (const target of stage.targets) {
    for (const path of pathsIn(valueOf(target), site)) findings.file("write", path, site.folder);
  }
  if (result.outcome && frame.isInner) findings.opaque("changes its folder or variables inside a loop, block or pipe");
  return stage.targets.length > 0 ? { ...result, output: someOf([result.output]) } : result;
}

function runCommand(name: string, { args = [], isDotted }: Stage, site: Site, context: Context): Result {
  const { state, input, valueOf } = context;
  const resolved = isComputed(name) ? undefined : resolveName(name, site.findings.resolver.platform);
  const item = resolved?.cmdlet?.code === undefined ? undefined : someOf([input ?? ANYTHING]);
  const given = args.map((arg): Given => {
    const expression = arg.type === "parameter" ? arg.value : arg;
    const parameter = arg.type === "parameter" ? arg.text : undefined;
    return { parameter, expression, value: expression && valueOf(expression, item) };
  });
  if (!resolved || resolved.mayBeProgram) runNative(name, given, site, input !== undefined);
  if (resolved) return runCmdlet(resolved, name, given, site, context);
  // A script gives objects, and one that is dot-sourced may set any variable.
  const output = /\.ps1$/i.test(name) ? ANYTHING : ANY_TEXT;
  const after = [{ ...state, values: new Map() }];
  return { output, outcome: isDotted ? { ok: after, failed: after } : undefined };
}

function runCmdlet(resolved: Resolved, written: string, given: Given[], site: Site, context: Context): Result {
  const { name, names, cmdlet } = resolved;
  const { findings } = site;
  const words = given.flatMap(wordsOf);
  const bound = cmdlet && bind(name, cmdlet, given, findings);
  // A restriction may use any of its names, and parameters as they were written or in full.
  const spellings = bound && bound.words.join() !== words.join() ? [words, bound.words] : [words];
  for (const each of names) for (const rest of spellings) addUnderstood([each, ...rest], site);
  if (cmdlet && bound) return new Use(name, cmdlet, bound.values, site, context).run();

  const setsVariable = given.some(({ parameter = "" }) => SETS_VARIABLE.test(parameter));
  if (setsVariable || context.input || !ONLY_LOOKS.test(name)) {
    findings.opaque(`uses ${name}, whose effects Assent does not know`);
  }
  if (name === "Invoke-Expression" && words.length === 1 && !isComputed(words[0]!)) {
    new Use(name, {}, new Map(), site, context).call.runsScript("powershell", words[0]!);
  }
  // Any word may be a path, on any drive and with wildcards.
  for (const { value } of given) {
    if (value?.kind !== "texts" || value.items.some((text) => /\s|:\/\//.test(text))) continue;
    for (const path of pathsIn(value, site, { reads: true })) findings.mention(path, site.folder);
  }
  site.analysers.program([written, ...words], site);
  return { output: ANYTHING };
}
