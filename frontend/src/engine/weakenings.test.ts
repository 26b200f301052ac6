import { expect, test } from "vitest";

import { withWeakening } from "./weakenings";

const known = withWeakening({}, ["checkpoints.enabled"], "Nothing can be undone.");

test("a warning outlasts the saving of other settings", () => {
  expect(withWeakening(known, ["guard.trustMinutes"], null)).toEqual(known);
  expect(Object.values(withWeakening(known, ["preset"], "Relaxed."))).toEqual(["Nothing can be undone.", "Relaxed."]);
});

test("a warning goes when its setting is put back", () => {
  expect(withWeakening(known, ["checkpoints.enabled"], null)).toEqual({});
});
