import { expect, test } from "vitest";

import { erasedSentence, withoutOptions } from "./erasing";

const nothing = { memories: 0, turns: 0, receipts: 0, versions: 0, items: [], stays: [] };

test("each kind of thing that goes is counted", () => {
  expect(erasedSentence({ ...nothing, memories: 2, turns: 1, receipts: 3, versions: 1 }, false)).toBe(
    "Would erase 2 memories, words in 1 conversation turn, words in 3 receipts and 1 saved version of a file.",
  );
  expect(erasedSentence({ ...nothing, memories: 1 }, true)).toBe("Erased 1 memory.");
  expect(erasedSentence(nothing, false)).toContain("found in no memory");
});

test("an option is named by its checkbox, and a path is left alone", () => {
  expect(withoutOptions("1 other project was not searched. --all-projects does that.")).toBe(
    "1 other project was not searched. “In every project” does that.",
  );
  const aboutAFile = "/shop/--checkpoints.md stays in the repository. Edit or delete it.";
  expect(withoutOptions(aboutAFile)).toBe(aboutAFile);
});
