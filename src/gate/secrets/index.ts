import { createHmac } from "node:crypto";
import type { RunPolicy } from "../../config/run-policy";
import { isFile, runsUnknownCode, type FileEffect, type ToolCall } from "../../policy/effects";
import { replaceRanges, variableLabel } from "../../policy/secret-text";
import { isSecretPath } from "../../policy/sensitive";
import type { Verdict } from "../../policy/verdict";
import type { Outcome } from "../outcome";
import type { SecretFiles, SecretFile } from "./files";
import { KnownValues, type Range } from "./known-values";
import { credentialsInUrls, secretsOfValue } from "./values";

/** Also as a model may miscopy one, or escape it for a shell. */
const MASKS = /\[?secret:(?:[\da-f]{6,10}|…)\\*\]/g;

/** Keeps the secret values that one run knows of from its model, and their masks out of files. */
export class Secrets {
  private readonly known = new KnownValues();
  private readonly learned = new WeakSet<SecretFile>();
  private readonly variables = new Map<string, string>();
  private readonly examples = new Set<string>();
  /** What each mask stands for. */
  private readonly hidden = new Map<string, string>();

  constructor(
    private readonly policy: RunPolicy,
    private readonly run: string,
    private readonly files: SecretFiles,
  ) {
    // The first look is the long one, and is over by the time that a model has replied.
    void this.learn();
  }

  /** Call this before a call, which may remove a value, and after it, since it may have made one. */
  async learn(verdict?: Verdict, hasRun = false): Promise<void> {
    const touched = verdict?.effects.filter(isFile).map(({ path }) => path.real) ?? [];
    const files = (await this.files.look(touched, hasRun && verdict?.effects.some(runsUnknownCode))).filter(
      (file) => !this.learned.has(file),
    );
    // A value that is known stays secret, even if a command then copies it to an example.
    for (const file of files.toSorted((a, b) => Number(b.isExample) - Number(a.isExample))) {
      this.learned.add(file);
      for (const value of file.values) {
        if (file.isExample) this.examples.add(value);
        else if (!this.examples.has(value)) this.known.add(value, file.real);
      }
    }
    for (const [name, text = ""] of [...Object.entries(this.policy.config.variables), ...Object.entries(process.env)]) {
      if (this.variables.get(name) === text) continue;
      this.variables.set(name, text);
      for (const value of secretsOfValue(name, text, false).filter((each) => !this.examples.has(each)))
        for (const label of [variableLabel(name), variableLabel()]) this.known.add(value, label);
    }
  }

  /** `passed` is the verdict of the call that gave this text, if it went ahead. The secrets that it named stay. */
  mask(text: string, passed?: Verdict): string {
    const shown = new Set(passed && this.approvedSources(passed));
    const inUrls = credentialsInUrls(text)
      .filter(({ value }) => !this.examples.has(value) && !this.known.comesFrom(value, shown))
      .map(({ at, value }): Range => [at, at + value.length]);
    return replaceRanges(text, [...this.known.rangesIn(text, shown), ...inUrls], (value) => {
      // The same after a restart, and of no use for guessing the value without the run's id.
      const mask = `[secret:${createHmac("sha256", this.run).update(value).digest("hex").slice(0, 8)}]`;
      this.hidden.set(mask, value);
      return mask;
    });
  }

  /** The known values that a call's own arguments hold, as after a read that was approved. */
  valuesIn({ args }: ToolCall): string[] {
    const text = JSON.stringify(args);
    return this.known.rangesIn(text, new Set()).map(([from, to]) => text.slice(from, to));
  }

  maskOutcome(outcome: Outcome, verdict: Verdict | undefined): Outcome {
    const hasPassed = ["allowed", "approved", "contained"].includes(outcome.basis?.kind ?? "");
    const content = outcome.content.map((part) =>
      "text" in part ? { ...part, text: this.mask(part.text, hasPassed ? verdict : undefined) } : part,
    );
    const { basis } = outcome;
    if (basis?.kind !== "rejected" || !basis.feedback) return { ...outcome, content };
    return { ...outcome, content, basis: { ...basis, feedback: this.mask(basis.feedback) } };
  }

  /** Puts values back into text for a file that now holds `held`. Throws on a mask for anything that it does not hold. */
  readonly restore = (text: string, held: string): string => {
    if (!text.includes("secret:")) return text;
    if (masksIn(text).some((mask) => !this.hidden.has(mask))) this.mask(held);
    return text.replace(MASKS, (mask) => {
      if (held.includes(mask)) return mask;
      const value = this.hidden.get(mask);
      if (value !== undefined && held.includes(value)) return value;
      throw new Error(
        `${mask} stands for a secret that this file does not hold, so nothing was written. Refer to the secret by its variable, or ask the user to fill it in.`,
      );
    });
  };

  /** The secret files and variables that the call reads by leave of a person, or of a rule that names them. */
  private approvedSources({ effects, reasons }: Verdict): string[] {
    const decided = new Set(reasons.filter(({ needsPerson, rule }) => needsPerson || rule).map(({ effect }) => effect));
    // Bypass mode lets every read through, and so approves none in particular.
    const isNamed = ({ path }: FileEffect): boolean =>
      !this.policy.config.error && !this.policy.checkerIn("default").isHidden(path.real);
    return effects
      .filter(isFile)
      .filter(
        ({ kind, namesOnly, path }) => kind === "read" && !namesOnly && [path.real, path.spelled].some(isSecretPath),
      )
      .filter((effect) => decided.has(effect) || isNamed(effect))
      .map(({ label, path }) => label ?? path.real);
  }
}

/** Why a call that would pass a mask on as it is must not run, worded for the model. `held` are texts that had it before. */
export function objectionToMasks(args: unknown, held: readonly string[] = []): string | undefined {
  const mask = masksIn(JSON.stringify(args)).find((each) => !held.some((text) => text.includes(each)));
  return (
    mask &&
    `Not run: ${mask} only stands for a secret, and would be taken for its value. Refer to the secret by its variable or file, or change the text around it with an edit.`
  );
}

function masksIn(text: string): string[] {
  return text.match(MASKS) ?? [];
}
