import type { Analysis, Policy } from "./analysis";
import { isFile, onlyLooks, type Effect } from "./effects";
import { rootOf, type Places } from "./places";
import { exceeds, toolRisk, type Risk } from "./risk";
import { toolName } from "./rule";
import { touchesSecret } from "./sensitive";
import { fitsWildcards } from "./words";

export function riskOf(call: Analysis, policy: Policy): Risk {
  return highest(call.effects.map((effect) => riskWithin(effect, call, policy)));
}

function highest(risks: readonly Risk[]): Risk {
  return risks.reduce((most, risk) => (exceeds(risk, most) ? risk : most), "low");
}

/** Of several configured risks the highest holds. None lowers that of a secret, or of a write outside the workspace. */
export function riskWithin(effect: Effect, { tool, line }: Analysis, { places, risks }: Policy): Risk {
  const own = effectRisk(effect, places);
  if (risks.length > 0 && !(isFile(effect) && own === "critical")) {
    const given = risks
      .filter(([name]) => fitsWildcards(toolName(name), tool.toLowerCase(), "*"))
      .map(([, risk]) => risk);
    if (given.length > 0) return highest(given);
  }
  return line !== undefined && !(onlyLooks(effect) && effect.kind !== "fetch") ? "critical" : own;
}

function effectRisk(effect: Effect, places: Places): Risk {
  switch (effect.kind) {
    case "read":
    case "write":
    case "delete": {
      if (touchesSecret(effect, places)) return "critical";
      const inside = rootOf(effect.path.real, places) !== undefined;
      if (effect.kind === "read") return inside ? "low" : "medium";
      return inside ? "high" : "critical";
    }
    case "fetch":
      return "medium";
    case "send":
      return "high";
    case "tool":
      return effect.risk ?? (effect.harmless ? "low" : toolRisk(effect.name));
    case "run":
      return effect.understood ? "low" : "critical";
    case "opaque":
      return "critical";
  }
}
