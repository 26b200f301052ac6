import { expect, test } from "vitest";

import { listed, selectionAfter } from "./survey";

const blank = { folder: "/shop", folders: [], remotes: [], memories: 0, orders: 0, last_seen: "2026-03-09T12:00:00Z" };
const projects = [
  { ...blank, id: "a", name: "shop" },
  { ...blank, id: "b", name: "shop" },
  { ...blank, id: "c", name: "blog\u202e" },
];

test("projects of one name are told apart, and invisible characters are named", () => {
  const titles = listed({ projects, offers: [] }).projects.map(({ title }) => title);
  expect(titles).toEqual(["shop (a)", "shop (b)", "blog‹U+202E›"]);
});

test("an offer needs both of its projects", () => {
  const offers = ["a", "gone"].map((into) => ({ from: "b", into, why: "Both have the same remote." }));
  expect(listed({ projects, offers }).offers.map(({ from, into }) => [from.id, into.id])).toEqual([["b", "a"]]);
});

test("the selection moves only if its project goes, and then to one that exists", () => {
  expect(selectionAfter(projects, "b", "a", "c")).toBe("b");
  expect(selectionAfter(projects, "a", "a", "c")).toBe("c");
  expect(selectionAfter(projects, "a", "a")).toBe("b");
  expect(selectionAfter([{ id: "a" }], "a", "a")).toBeNull();
});
