/** Changes to the guard that are not saved yet. They outlive a visit to the inbox. */
import { create } from "zustand";

import { type Changes, type Setting, shownSetting, valueAt } from "../../engine/config";
import { isSame, type Seen } from "../../engine/conflicts";

export const useDraft = create<Changes>(() => ({}));

export const useHasDraft = () => useDraft((changes) => Object.keys(changes).length > 0);

/** What each setting of the draft held when it was first changed. */
export const useSeen = create<Partial<Record<string, Seen>>>(() => ({}));

export function replaceDraft(changes: Changes) {
  const seen = useSeen.getState();
  const entries = Object.keys(changes).map((key) => [key, seen[key] ?? shownSetting(key)] as const);
  useSeen.setState(Object.fromEntries(entries), true);
  useDraft.setState(changes, true);
}

export function without(changes: Changes, prefix: string): Changes {
  return Object.fromEntries(Object.entries(changes).filter(([key]) => key !== prefix && !key.startsWith(`${prefix}.`)));
}

/** A value that is put back to the saved one is no change. */
export function withValue(changes: Changes, saved: unknown, key: string, value: Setting): Changes {
  const others = without(changes, key);
  return isSame(value, valueAt(saved, key)) ? others : { ...others, [key]: value };
}

/** The engine drops the looser thresholds for a preset. One that was sent along with it would be set again. */
export function withPreset(changes: Changes, saved: unknown, preset: string): Changes {
  const kept = Object.entries(changes).filter(([key]) => !key.startsWith("thresholds."));
  return withValue(Object.fromEntries(kept), saved, "preset", preset);
}
