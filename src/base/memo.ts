const MAX_KEPT = 20_000;
const MAX_KEY = 2000;

/** Remembers the results of a pure function of text. */
export function memoized<Result extends NonNullable<unknown>>(
  compute: (text: string) => Result,
): (text: string) => Result {
  const kept = new Map<string, Result>();
  return (text) => {
    let result = kept.get(text);
    if (result === undefined) {
      if (kept.size >= MAX_KEPT) kept.clear();
      result = compute(text);
      if (text.length <= MAX_KEY) kept.set(text, result);
    }
    return result;
  };
}
