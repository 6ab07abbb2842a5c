// This file imports nothing, so that the conversation's page can use it.

export interface RunUsage {
  readonly input: number;
  readonly output: number;
  readonly cached: number;
  readonly cost?: number;
  readonly context?: { readonly used: number; readonly size?: number };
  readonly budget?: number;
}

export const shortCount = (count: number): string => count.toLocaleString("en-US", { notation: "compact" });
export const dollars = (cost: number): string => (cost > 0 && cost < 0.01 ? "<$0.01" : `$${cost.toFixed(2)}`);
export const percent = (share: number): string => (share > 0 && share < 0.01 ? "<1%" : `${Math.round(share * 100)}%`);

export function usageLine({ input, output, cached, cost, context }: RunUsage): string {
  return [
    context?.size && `${percent(context.used / context.size)} of the context`,
    `${shortCount(input)} tokens in${cached > 0 ? ` (${shortCount(cached)} cached)` : ""}, ${shortCount(output)} out`,
    cost !== undefined && dollars(cost),
  ]
    .filter(Boolean)
    .join(" · ");
}
