import { expect, test } from "vitest";

import { ago, bytes, calendarDate, commaList, countdown } from "./format";

test("a countdown rounds up and stops at zero", () => {
  expect([60_000, 8_100, -5].map(countdown)).toEqual(["1:00", "0:09", "0:00"]);
});

test("sizes take the largest fitting unit", () => {
  expect([0, 999, 1_240, 87_400_000].map(bytes)).toEqual(["0 B", "999 B", "1.2 kB", "87 MB"]);
});

test("a time ahead of the clock counts as now", () => {
  const now = Date.parse("2026-03-10T12:00:00Z");
  expect(ago("2026-03-10T12:00:09Z", now)).toBe("just now");
  expect(ago("2026-03-07T11:00:00Z", now)).toBe("3 days ago");
});

test("a comma list drops blanks and repeats", () => {
  expect(commaList(" db, ,ci,db ")).toEqual(["db", "ci"]);
});

test("a date is as exact as it was given", () => {
  expect(["2026", "2026-03", "2026-03-01", "spring"].map(calendarDate)).toEqual([
    "2026",
    "Mar 2026",
    "Mar 1, 2026",
    "spring",
  ]);
});
