import { expect, test } from "vitest";

import { lowers, ownThresholds } from "./overrides";

test.each([
  ["LOW", undefined, true],
  ["LOW", true, false],
  ["MEDIUM", undefined, false],
  ["MEDIUM", false, true],
] as const)("a %s rule with raiseOnly %s lowers: %s", (severity, raiseOnly, expected) => {
  expect(lowers({ pattern: "Bash", condition: "", reason: "", severity, raiseOnly })).toBe(expected);
});

test("only a threshold that is set and counts overrides the preset", () => {
  const thresholds = { LOW: { humanReview: 0 }, MEDIUM: { aiReview: 0 }, HIGH: {}, CRITICAL: { autoApprove: 1 } };
  expect(ownThresholds({ thresholds })).toEqual(["MEDIUM"]);
  expect(ownThresholds({})).toEqual([]);
});
