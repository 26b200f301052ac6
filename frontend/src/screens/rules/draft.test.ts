import { expect, test } from "vitest";

import { withPreset, withValue } from "./draft";

const effective = { preset: "conservative", thresholds: { HIGH: { autoApprove: 0.9 } } };
const key = "thresholds.HIGH.autoApprove";

test("putting a value back leaves nothing to save", () => {
  expect(withValue(withValue({}, effective, key, 0.5), effective, key, 0.9)).toEqual({});
});

test("a preset clears the thresholds that would override it, until it is taken back", () => {
  const saved = { effective, user: { thresholds: effective.thresholds } };
  const strict = withPreset({ [key]: 0.1 }, saved, "strict");
  expect(strict).toEqual({ preset: "strict", thresholds: null });
  expect(withPreset(strict, saved, "conservative")).toEqual({});
});
