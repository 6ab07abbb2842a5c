import type { Cmdlet, Cmdlets, Use } from "../cmdlet";
import { ANYTHING, computedFrom, isHarmlessMember, propertyOf, someOf, type Value } from "../values";

const BY_PROPERTY: Cmdlet = { code: "Property", positions: "Property", input: "data" };

/** All that it was given, from its pipe too. */
function operandsOf({ input, given }: Use): Value[] {
  return [...(input ? [input] : []), ...[...given.values()].flatMap(({ value }) => value ?? [])];
}

/** For a cmdlet whose output holds what it was given. */
function wraps(use: Use): void {
  use.output = computedFrom(operandsOf(use));
}

function forEach(use: Use): void {
  const others = [...use.given.values()].filter(({ expression }) => expression?.type !== "block");
  if (others.length === 0) return void (use.output = someOf([...use.given.values()].map(({ value }) => value!)));
  // A name in the place of a block calls that method, such as Delete.
  const member = use.text("Process")?.toLowerCase() ?? "";
  const isName = use.given.size === 1 && others[0]!.expression?.type === "text";
  if (!isName || !isHarmlessMember(member)) use.call.unknown("gives ForEach-Object a member that may be a method");
  use.output = propertyOf(use.input ?? ANYTHING, member);
}

export const OBJECTS: Cmdlets = {
  "Where-Object": {
    aliases: "where ?",
    switches: "EQ NE GT GE LT LE Like NotLike Match NotMatch Contains NotContains In NotIn Not CEQ CNE CLike CMatch",
    code: "FilterScript",
    values: "Property Value",
    positions: "FilterScript Value",
    input: "passed",
    examples: {
      "gci | ? { $_.Length -gt 1kb -and -not $_.Name.StartsWith('.') }": "lists .",
      "gci | ? { $_.Delete() }": "lists .; opaque",
    },
  },
  "ForEach-Object": {
    aliases: "foreach %",
    code: "Process Begin End",
    positions: "Process",
    takesRest: true,
    input: "data",
    refine: forEach,
    examples: {
      "gc todo.txt | % { $_.Trim().Replace('a', 'b') }": "reads todo.txt",
      "gci vault | % { gc $_.FullName }": "lists vault; reads vault/memo.txt",
      "gci | % Name": "lists .",
      "gci | % Delete": "lists .; opaque",
      "gci | % { $_.Replace('a', 'b') }": "lists .; opaque",
    },
  },
  "Select-Object": {
    ...BY_PROPERTY,
    aliases: "select",
    switches: "Unique",
    values: "First Last Skip SkipLast Index ExpandProperty ExcludeProperty",
    input: "passed",
    refine(use) {
      const expanded = use.text("ExpandProperty")?.toLowerCase();
      if (use.has("Property", "ExcludeProperty")) wraps(use);
      else if (expanded !== undefined) use.output = propertyOf(use.input ?? ANYTHING, expanded);
    },
    examples: {
      "gci | select Name, @{ n = 'KB'; e = { $_.Length / 1kb } } -First 3": "lists .",
      "gci vault | select -Expand FullName | gc": "lists vault; reads vault/memo.txt",
      "gci vault | select @{ n = 'Path'; e = { '.env' } } | gc": "lists vault; opaque",
    },
  },
  "Sort-Object": {
    ...BY_PROPERTY,
    windowsAliases: "sort",
    switches: "Descending Unique CaseSensitive",
    input: "passed",
    examples: { "gci | Sort-Object { $_.Length } -Desc": "lists ." },
  },
  "Group-Object": {
    ...BY_PROPERTY,
    aliases: "group",
    switches: "NoElement",
    refine: wraps,
    examples: { "gci | group Extension": "lists ." },
  },
  "Measure-Object": {
    ...BY_PROPERTY,
    aliases: "measure",
    switches: "Sum Average Maximum Minimum Line Word Character",
    refine: wraps,
    examples: { "(gc todo.txt | measure -Line).Lines": "reads todo.txt" },
  },
  "Compare-Object": {
    windowsAliases: "compare diff",
    switches: "IncludeEqual ExcludeDifferent CaseSensitive",
    values: "ReferenceObject DifferenceObject",
    positions: "ReferenceObject DifferenceObject",
    refine: wraps,
    examples: { "Compare-Object (gc todo.txt) (gc README.md)": "reads todo.txt; reads README.md" },
  },
  "Get-Unique": { aliases: "gu", input: "passed", examples: { "1, 1 | gu": "nothing" } },
  "Format-Table": {
    ...BY_PROPERTY,
    aliases: "ft",
    switches: "AutoSize Wrap HideTableHeaders",
    examples: { "gci | ft Name -Auto": "lists ." },
  },
  "Format-List": { ...BY_PROPERTY, aliases: "fl", switches: "Force", examples: { "gci | fl *": "lists ." } },
  "Out-String": { switches: "Stream", values: "Width", input: "data", examples: { "1 | Out-String": "nothing" } },
  "Out-Null": { input: "data", examples: { "1 | Out-Null": "nothing" } },
  "Out-Host": { aliases: "oh", input: "data", examples: { "1 | oh": "nothing" } },
  "ConvertTo-Json": {
    switches: "Compress",
    values: "InputObject Depth",
    positions: "InputObject",
    input: "data",
    examples: { "@{ a = 1 } | ConvertTo-Json -Depth 3": "nothing" },
  },
  "ConvertFrom-Json": {
    switches: "AsHashtable",
    values: "InputObject",
    positions: "InputObject",
    input: "data",
    examples: { "(gc package.json -Raw | ConvertFrom-Json).scripts": "reads package.json" },
  },
  "Write-Output": {
    aliases: "echo",
    windowsAliases: "write",
    values: "InputObject",
    positions: "InputObject",
    takesRest: true,
    input: "data",
    refine: wraps,
    examples: { "echo a b > a.txt": "writes a.txt", "echo $env:TOKEN": "reads $TOKEN" },
  },
  "Write-Host": {
    switches: "NoNewline",
    values: "Object Separator ForegroundColor BackgroundColor",
    positions: "Object",
    takesRest: true,
    input: "data",
    examples: { "Write-Host done -Fore Green": "nothing" },
  },
  "Write-Warning": { values: "Message", positions: "Message", examples: { "Write-Warning late": "nothing" } },
  "Write-Error": { values: "Message", positions: "Message", examples: { "Write-Error late": "nothing" } },
  "Get-Date": { values: "Date Format UFormat", positions: "Date", examples: { "Get-Date -Format o": "nothing" } },
  "Start-Sleep": {
    windowsAliases: "sleep",
    values: "Seconds Milliseconds|ms",
    positions: "Seconds",
    examples: { "Start-Sleep -s 1": "nothing" },
  },
};
