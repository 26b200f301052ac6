import { expect, test } from "vitest";

import { decisionSentence, verdict } from "./words";

const denied = { result: "denied", by: "person", via: "tray", reason: "Keep the notes" } as const;

test("a denial that came too late is not shown as a denial", () => {
  expect(verdict({ decision: denied, outcome: "not_run", undone_by: null }).text).toBe("Denied");
  expect(verdict({ decision: denied, outcome: "succeeded", undone_by: null }).text).toBe("Ran after a denial");
});

test("a decision names who, where and why", () => {
  expect(decisionSentence(denied)).toBe("Denied by you in the tray: Keep the notes");
});
