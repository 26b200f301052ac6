/** Settings, which the engine sends as untyped JSON and takes back by dotted key. */
import { useQuery } from "@tanstack/react-query";

import type { SetConfig } from "../bindings";
import { callQuery, type ChangeOptions, LIVE, useChange } from "./queries";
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
export function useConfig() {
  return useQuery({ ...callQuery("config.get", {}, null), ...LIVE });
}

/** Every save goes through this, so that one which weakens the guard gets a banner. */
export function useSaveConfig(options: ChangeOptions<"config.set"> = {}) {
  return useChange("config.set", null, {
    ...options,
    onSuccess: (view, params) => {
      useWeakenings.setState((known) => withWeakening(known, Object.keys(params.changes), view.weakened), true);
      options.onSuccess?.(view, params);
    },
  });
}
