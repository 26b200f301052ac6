/** Where the user's own settings take the place of the guard's. */
import type { Severity } from "../../bindings";
import { valueAt } from "../../engine/config";

export const TUNABLE = ["LOW", "MEDIUM", "HIGH"] as const;

export type Rule = Record<"pattern" | "condition" | "reason", string> & { severity: Severity; raiseOnly?: boolean };

/** A LOW rule can raise nothing, so it lowers unless it says otherwise. */
export const lowers = ({ severity, raiseOnly }: Rule) => !(raiseOnly ?? severity !== "LOW");

/** The severities for which the user's file sets a threshold. Dropped ones leave empty objects in it. */
export function ownThresholds(user: unknown): Severity[] {
  return TUNABLE.filter((severity) =>
    ["autoApprove", "aiReview"].some((name) => typeof valueAt(user, `thresholds.${severity}.${name}`) === "number"),
  );
}
