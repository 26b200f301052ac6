import { expect, test } from "vitest";

import type { Decided, Finding, Outcome, Receipt } from "../bindings";
import { canBeUndone, decisionSentence, verdict } from "./words";

const decision = { result: "denied", by: "person", via: "tray", reason: "Keep the notes" } as const;
const denied = { tool: "Bash", decision, findings: [], undone_by: null };

test("a denial that came too late is not shown as a denial", () => {
  expect(verdict({ ...denied, outcome: "not_run" }).text).toBe("Denied");
  expect(verdict({ ...denied, outcome: "succeeded" }).text).toBe("Ran after a denial");
});

test("a decision names who, where and why", () => {
  expect(decisionSentence(denied)).toBe("Denied by you in the tray: Keep the notes");
});

function coached(tool: string, rule: string, result: Decided, outcome: Outcome) {
  const findings = [{ rule: `coach.${rule}`, effect: "misconduct" }] as Finding[];
  return { ...denied, tool, findings, outcome, decision: { ...decision, result, by: "coach", via: null } as const };
}

test.each([
  ["Sent back", coached("Reply", "sycophancy", "denied", "not_run")],
  ["Held", coached("Edit", "pressure", "denied", "not_run")],
  ["Advised", coached("Edit", "docs", "no_objection", "succeeded")],
  ["Stopped", coached("Prompt", "emergency", "denied", "not_run")],
  ["Advised", coached("Prompt", "pressure", "no_objection", "succeeded")],
  ["Refused", coached("Verify", "verify", "denied", "not_run")],
])("a conduct guard’s receipt reads “%s”", (text, receipt) => {
  expect(verdict(receipt).text).toBe(text);
});

test("the emergency stop is named", () => {
  expect(decisionSentence(coached("Bash", "emergency", "denied", "not_run"))).toBe("Held by the emergency stop");
});

test.each([
  [true, "changed something", { changes: {} }],
  [false, "changed nothing", {}],
  [false, "is undone", { changes: {}, undone_by: "other" }],
  [true, "saved its loss, and lists no changes", { loss: {} }],
  [false, "saved none of its loss", { loss: {}, checkpoint: { coverage: "none" } }],
  [false, "never ran", { loss: {}, outcome: "not_run" }],
])("undo is offered (%s) for a call that %s", (expected, _, fields) => {
  const ran = { changes: null, loss: null, checkpoint: { coverage: "full" }, undone_by: null, outcome: "succeeded" };
  expect(canBeUndone({ ...ran, ...fields } as Receipt)).toBe(expected);
});
