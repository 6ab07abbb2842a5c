import { bareName } from "../../policy/run-match";
import { COMPUTED, isComputed, SPLIT } from "../../policy/words";
import type { Site } from "../call";
import type { Given } from "./cmdlet";
import { expandWildcards, hasWildcard } from "./paths";
import { itemsOf } from "./values";

/** On Windows, any other program may be a batch file, whose words cmd.exe reads a second time. */
const EXECUTABLE =
  /\.exe$|^(git|gh|rg|fd|jq|curl|node|go|cargo|rustc|dotnet|uv|docker|kubectl|findstr|pwsh|powershell)$/i;
/** These come with a PowerShell script in front, which may drop a `--`. */
const SCRIPTED = /\.ps1$|^(npm|npx|pnpm|pnpx|yarn)$/i;

export function wordsOf({ parameter, value }: Given): string[] {
  return [...(parameter === undefined ? [] : [parameter]), ...(value ? itemsOf(value) : [])];
}

/** Runs a program with each list of words that some version of PowerShell would give it. */
export function runNative(name: string, given: readonly Given[], site: Site, isPiped: boolean): void {
  const { findings, analysers } = site;
  const { windows } = findings.resolver.platform;
  const joined = given.flatMap((each) => passed(each, site, true));
  const readings = [joined];
  if (windows && given.some(({ expression }) => expression?.type === "list")) {
    readings.push(given.flatMap((each) => passed(each, site, false)));
  }
  const separator = joined.indexOf("--");
  // On Windows, npm puts such a script in front of every program that it installs.
  const mayBeScript = SCRIPTED.test(name) || (windows && !EXECUTABLE.test(name));
  if (separator >= 0 && mayBeScript) readings.push(joined.filter((_, at) => at !== separator));
  const afterSeparator = separator < 0 ? [] : given.slice(given.findIndex((each) => wordsOf(each)[0] === "--"));
  if (afterSeparator.some(({ parameter, value }) => parameter !== undefined && value) || joined.includes("--%")) {
    findings.opaque(`gives ${name} a word that PowerShell takes apart`);
  }
  if (hasWildcard(name)) findings.opaque("runs a program that is known only when it runs");
  if (windows) for (const word of joined) checkOnWindows(name, word, site);
  for (const words of readings) {
    // Version 5.1 does not escape quotes, so computed text can become several words.
    const passedOn = windows ? words.map((word) => (isComputed(word) ? word + SPLIT : word)) : words;
    analysers.program([name, ...passedOn], { ...site, input: isPiped ? COMPUTED : undefined });
  }
}

/** Version 7 passes `a,b` as one word, and 5.1 may pass two. */
function passed({ parameter, expression, value }: Given, { findings }: Site, joinsLists: boolean): readonly string[] {
  if (!expression || !value) return [parameter!];
  const { platform, home } = findings.resolver;
  let words = itemsOf(value);
  if (expression.type === "list") {
    if (/[\s$(]/.test(expression.source))
      findings.opaque("gives a program a list of arguments that is known only when it runs");
    if (joinsLists) words = [words.join(",")];
  }
  if (expression.type !== "text" || expression.bare) {
    // Whether these are expanded depends on the version, and on where the word came from.
    const isPlainWord = expression.type === "text" && parameter === undefined && !platform.windows;
    if (isPlainWord) words = words.map((word) => word.replace(/^~(?=\/|$)/, () => home.spelled));
    if (words.some((word) => /^~([/\\]|$)/.test(word) || (!platform.windows && hasWildcard(word)))) {
      findings.opaque("gives a program a ~ or a wildcard that PowerShell may expand");
    }
  }
  if (parameter === undefined) return words;
  if (expression.type !== "list" && words.length !== 1) findings.opaque(`gives ${parameter} several words`);
  return [`${parameter}:${words[0] ?? ""}`, ...words.slice(1)];
}

function checkOnWindows(name: string, word: string, site: Site): void {
  const { findings } = site;
  if (word === "" || word.includes('"') || (word.endsWith("\\") && /\s/.test(word))) {
    findings.opaque(`gives ${name} a word that Windows PowerShell 5.1 passes on wrongly`);
  } else if (/[&|<>^%\r\n]/.test(word) && !EXECUTABLE.test(name)) {
    findings.opaque(`gives ${bareName(name)} a word that cmd.exe would act on, if that is a batch file`);
  }
  // Many programs expand wildcards themselves there. Git takes them for patterns of its own.
  if (/^[\w.*?/\\~-]+$/.test(word) && /[*?]/.test(word) && !/^[-/\\]/.test(word) && bareName(name) !== "git") {
    for (const path of expandWildcards(word.replaceAll("\\", "/"), site)) findings.mention(path, site.folder);
  }
}
