import { expect, test } from "vitest";

import { inArrivalOrder, inView } from "./queue";

const a = { id: "a", sent: null };
const b = { id: "b", sent: null };

test("an arrival neither takes the view nor moves a row", () => {
  expect(inView([b, a], "a")).toBe(a);
  expect(inArrivalOrder([b, a], ["a"])).toEqual([a, b]);
});

test("a request that vanishes does not hand its place to the next", () => {
  expect(inView([b], "a")).toBe("gone");
  expect(inView([], "a")).toBeUndefined();
});

test("with nothing chosen, the first unanswered request is shown", () => {
  expect(inView([{ id: "a", sent: { kind: "approve" } }, b], null)).toBe(b);
});
