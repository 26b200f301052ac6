import { expect, test } from "vitest";

import { withPreset, withValue } from "./draft";

const effective = { preset: "conservative", thresholds: { HIGH: { autoApprove: 0.9 } } };
const key = "thresholds.HIGH.autoApprove";

test("putting a value back leaves nothing to save", () => {
  expect(withValue(withValue({}, effective, key, 0.5), effective, key, 0.9)).toEqual({});
});

test("a preset is sent without thresholds, and is no change once it is taken back", () => {
  const strict = withPreset({ [key]: 0.1 }, effective, "strict");
  expect(strict).toEqual({ preset: "strict" });
  expect(withPreset(strict, effective, "conservative")).toEqual({});
});

test("a wish for the preset's own thresholds outlasts the choice of a preset", () => {
  expect(withPreset({ thresholds: null }, effective, "relaxed")).toEqual({ preset: "relaxed", thresholds: null });
});
