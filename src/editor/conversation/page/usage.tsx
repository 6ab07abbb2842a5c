import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { dollars, percent, shortCount, type RunUsage } from "../../../present/usage";
import { command, focusInput } from "./host";

const NEARLY_FULL = 0.75;

const whole = (count: number): string => count.toLocaleString("en-US");

/** The context in use and the cost so far. The details show on hover or focus. */
export function Usage({ usage, canCompact }: { usage: RunUsage; canCompact: boolean }): VNode {
  const { input, output, cost, context, budget } = usage;
  const [isHovered, setHovered] = useState(false);
  const [hasFocus, setFocus] = useState(false);
  const isOpen = isHovered || hasFocus;
  useLayoutEffect(() => {
    const onKeyDown = ({ key }: KeyboardEvent): void => {
      if (key !== "Escape") return;
      setHovered(false);
      if (hasFocus) focusInput();
    };
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, [hasFocus]);

  const spent = input + output;
  const share = context?.size ? context.used / context.size : undefined;
  const tokens = budget
    ? `${shortCount(spent)} / ${shortCount(budget)}`
    : share === undefined && `${shortCount(spent)} tokens`;
  const rest = [tokens, cost !== undefined && dollars(cost)].filter(Boolean);
  const isHigh = (share ?? 0) >= NEARLY_FULL || spent >= (budget ?? Infinity);
  return (
    <div
      class={isHigh ? "usage high" : "usage"}
      onMouseEnter={() => setHovered(true)}
      onMouseLeave={() => setHovered(false)}
      onFocusIn={() => setFocus(true)}
      onFocusOut={({ currentTarget, relatedTarget }) => setFocus(currentTarget.contains(relatedTarget as Node))}
    >
      <button
        class="quiet"
        aria-expanded={isOpen}
        aria-describedby="usage-details"
        aria-label={`Usage: ${(share === undefined ? rest : [`${percent(share)} of the context`, ...rest]).join(", ")}`}
      >
        {share !== undefined && <Ring share={share} />}
        {(share === undefined ? rest : [percent(share), ...rest]).join(" · ")}
      </button>
      <div class="details" role="group" aria-label="Usage" hidden={!isOpen}>
        <dl id="usage-details">
          {detailsOf(usage).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        {canCompact && <button onClick={() => (focusInput(), command("compact")())}>Compact conversation</button>}
      </div>
    </div>
  );
}

function detailsOf({ input, output, cached, cost, context, budget }: RunUsage): [name: string, value: string][] {
  const details = {
    Context: context && `${shortCount(context.used)}${context.size ? ` of ${shortCount(context.size)}` : ""} tokens`,
    "Input tokens": whole(input),
    "Of those, cached": whole(cached),
    "Output tokens": whole(output),
    "Token budget": budget && whole(budget),
    "Estimated cost": cost === undefined ? "not known" : dollars(cost),
  };
  return Object.entries(details).flatMap(([name, value]) => (value ? [[name, value]] : []));
}

function Ring({ share }: { share: number }): VNode {
  return (
    <svg class="ring" viewBox="0 0 14 14" aria-hidden="true">
      <circle cx="7" cy="7" r="5.5" />
      <circle cx="7" cy="7" r="5.5" pathLength="1" stroke-dasharray={`${share} 1`} />
    </svg>
  );
}
