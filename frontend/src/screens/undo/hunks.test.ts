import { expect, test } from "vitest";

import { hunkRows } from "./hunks";

const read = (diff: string) => hunkRows(diff).map(({ kind, text }) => `${kind}: ${text}`);

test("only the first character marks a line", () => {
  expect(read("@@ -4,2 +7,2 @@\n [same]\n--- old\n+++ new\n\\ No newline at end of file\n")).toEqual([
    "gap: From line 7",
    "same: [same]",
    "removed: -- old",
    "added: ++ new",
    "gap: No newline at end of file",
  ]);
});

test("a remark loses its brackets", () => {
  expect(read("[A binary file]")).toEqual(["gap: A binary file"]);
});

test("a long diff says how much is left out", () => {
  expect(read("+a\n".repeat(1002)).slice(999)).toEqual(["added: a", "gap: And 2 more lines"]);
});
