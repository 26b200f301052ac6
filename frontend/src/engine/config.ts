/** Settings, which the engine sends as untyped JSON and takes back by dotted key. */
import { useQuery } from "@tanstack/react-query";

import type { SetConfig } from "../bindings";
import { callQuery, LIVE } from "./queries";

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
