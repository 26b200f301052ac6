/** What the engine said of the saves that weakened the guard, by the keys that each changed. */
import { create } from "zustand";

type Weakenings = Record<string, string>;

export const useWeakenings = create<Weakenings>(() => ({}));

export const dismissWeakenings = () => useWeakenings.setState({}, true);

/** A sentence outlasts saves of other settings, but may no longer be true after another save of its own. */
export function withWeakening(known: Weakenings, keys: string[], sentence: string | null): Weakenings {
  const saved = keys.toSorted().join("\n");
  const others = Object.fromEntries(Object.entries(known).filter(([key]) => key !== saved));
  return sentence ? { ...others, [saved]: sentence } : others;
}
