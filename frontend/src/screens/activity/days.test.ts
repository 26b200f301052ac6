import { expect, test } from "vitest";

import { everyDay, startOfPeriod } from "./days";

test("quiet days are filled in, across the end of a month", () => {
  const busy = { date: "2026-02-28", checked: 9, asked: 1, injected_characters: 0, tokens: 0 };
  const start = startOfPeriod(new Date(2026, 2, 2, 23, 30), 4);
  expect(everyDay([busy], start, 4).map(({ checked }) => checked)).toEqual([0, 9, 0, 0]);
});
