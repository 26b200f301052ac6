/** Settings, which the engine sends as untyped JSON and takes back by dotted key. */
import { useQuery } from "@tanstack/react-query";

import type { ConfigView, SetConfig } from "../bindings";
import { call } from "./commands";
import { Conflict, isSame, mergeLists, type Seen } from "./conflicts";
import { type ActionOptions, callQuery, LIVE, queryClient, useAction } from "./queries";
import { useWeakenings, withWeakening } from "./weakenings";

export type Changes = SetConfig["changes"];
export type Setting = Exclude<Changes[string], undefined>;

export function valueAt(json: unknown, key: string): unknown {
  return key.split(".").reduce((inner, name) => (isRecord(inner) ? inner[name] : undefined), json);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The user's own settings, without any repository's layer. */
const CONFIG = callQuery("config.get", {}, null);

export const useConfig = () => useQuery({ ...CONFIG, ...LIVE });

const seenIn = ({ effective, user }: ConfigView, key: string): Seen => ({
  value: valueAt(effective, key),
  own: (valueAt(user, key) ?? null) as Setting,
});

export function shownSetting(key: string): Seen | undefined {
  const view = queryClient.getQueryData(CONFIG.queryKey);
  return view && seenIn(view, key);
}

/** Settings and keys are saved in the order in which they were given. */
export const SETTINGS_QUEUE = "settings";

interface Save {
  changes: Changes;
  /** What each setting held when its editing began. By default, what is shown now. */
  seen?: Partial<Record<string, Seen>>;
}

type Sightings = (readonly [key: string, Seen])[];

/** A list keeps what was changed elsewhere. Any other setting that was is a conflict. */
function reconciled(changes: Changes, seen: Sightings, saved: ConfigView): Changes {
  const merged = { ...changes };
  const disputed: Record<string, Seen> = {};
  for (const [key, { value: before }] of seen) {
    const now = seenIn(saved, key);
    const [mine, theirs] = [changes[key], now.value];
    if (isSame(theirs, before) || isSame(theirs, mine)) continue;
    if (Array.isArray(before) && Array.isArray(mine) && Array.isArray(theirs)) {
      merged[key] = mergeLists(before, mine, theirs as Setting[]);
    } else {
      disputed[key] = now;
    }
  }
  if (Object.keys(disputed).length > 0) throw new Conflict(disputed);
  return merged;
}

const send = (changes: Changes, seen: Sightings) =>
  call("config.set", { changes, expected: Object.fromEntries(seen.map(([key, { own }]) => [key, own])) }, null);

/** The engine refuses a save over anything but what was seen. Only then is there something to reconcile. */
async function save({ changes, seen = {} }: Save) {
  const before = Object.keys(changes).flatMap((key): Sightings => {
    const shown = seen[key] ?? shownSetting(key);
    return shown ? [[key, shown]] : [];
  });
  try {
    return await send(changes, before);
  } catch (refusal) {
    const saved = await call("config.get", {}, null);
    queryClient.setQueryData(CONFIG.queryKey, saved);
    if (before.every(([key, { own }]) => isSame(own, seenIn(saved, key).own))) throw refusal;
    const now: Sightings = before.map(([key]) => [key, seenIn(saved, key)]);
    return send(reconciled(changes, before, saved), now);
  }
}

/** Every save goes through this, so that one which weakens the guard gets a banner. */
export function useSaveConfig(options: ActionOptions<Save, ConfigView> = {}) {
  return useAction(save, {
    ...options,
    queue: SETTINGS_QUEUE,
    onSuccess: (view, request) => {
      queryClient.setQueryData(CONFIG.queryKey, view);
      useWeakenings.setState((known) => withWeakening(known, Object.keys(request.changes), view.weakened), true);
      options.onSuccess?.(view, request);
    },
  });
}
