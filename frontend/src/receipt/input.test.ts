import { expect, test } from "vitest";

import { otherFields, textChanges } from "./input";

test("every edit of a call becomes a change", () => {
  const edits = [
    { old_string: "a", new_string: "b" },
    { old_string: "c", new_string: "" },
  ];
  expect(textChanges("MultiEdit", { file_path: "x", edits })).toEqual([
    { before: "a", after: "b" },
    { before: "c", after: "" },
  ]);
});

test("no argument is left unseen", () => {
  const edit = { file_path: "x", old_string: "a", new_string: "b", replace_all: true };
  expect(otherFields("Edit", edit)).toEqual([["replace_all", "true"]]);
  expect(otherFields("mcp__wiki__post", { url: "u", content: "c" })).toEqual([["content", "c"]]);
});
