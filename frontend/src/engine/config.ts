/** Settings, which the engine sends as untyped JSON and takes back by dotted key. */
import { useQuery } from "@tanstack/react-query";

import type { ConfigView, SetConfig } from "../bindings";
import { call } from "./commands";
import { Conflict, isSame, mergeLists } from "./conflicts";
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

export const shownValue = (key: string) => valueAt(queryClient.getQueryData(CONFIG.queryKey)?.effective, key);

/** Settings and keys are saved in the order in which they were given. */
export const SETTINGS_QUEUE = "settings";

interface Save {
  changes: Changes;
  /** What each setting held when its editing began. */
  seen?: Record<string, unknown>;
}

/** A list keeps what was changed elsewhere. Any other setting that was is a conflict. */
function reconciled({ changes, seen = {} }: Save, saved: unknown): Changes {
  const merged = { ...changes };
  const disputed: Record<string, unknown> = {};
  for (const [key, before] of Object.entries(seen)) {
    const [mine, theirs] = [changes[key], valueAt(saved, key)];
    if (isSame(theirs, before) || isSame(theirs, mine)) continue;
    if (Array.isArray(before) && Array.isArray(mine) && Array.isArray(theirs)) {
      merged[key] = mergeLists(before, mine, theirs as Setting[]);
    } else {
      disputed[key] = theirs;
    }
  }
  if (Object.keys(disputed).length > 0) throw new Conflict(disputed);
  return merged;
}

async function save(request: Save) {
  const saved = request.seen && (await call("config.get", {}, null)).effective;
  return call("config.set", { changes: reconciled(request, saved) }, null);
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
