/** Changes to the guard that are not saved yet. They outlive a visit to the inbox. */
import { create } from "zustand";

import { type Changes, type Setting, valueAt } from "../../engine/config";

export const useDraft = create<Changes>(() => ({}));

export const replaceDraft = (changes: Changes) => useDraft.setState(changes, true);

export function without(changes: Changes, prefix: string): Changes {
  return Object.fromEntries(Object.entries(changes).filter(([key]) => key !== prefix && !key.startsWith(`${prefix}.`)));
}

/** A value that is put back to the saved one is no change. */
export function withValue(changes: Changes, saved: unknown, key: string, value: Setting): Changes {
  const others = without(changes, key);
  return JSON.stringify(value) === JSON.stringify(valueAt(saved, key)) ? others : { ...others, [key]: value };
}

/** A preset supplies only the thresholds that are not set, so choosing one clears them. */
export function withPreset(changes: Changes, saved: { effective: unknown; user: unknown }, preset: string): Changes {
  const next = withValue(without(changes, "thresholds"), saved.effective, "preset", preset);
  return "preset" in next && valueAt(saved.user, "thresholds") ? { ...next, thresholds: null } : next;
}
