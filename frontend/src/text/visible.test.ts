import { expect, test } from "vitest";

import { visibleLine, visiblePieces } from "./visible";

test.each([
  ["\u202e", "U+202E"],
  ["\u2066", "U+2066"],
  ["\u200b", "U+200B"],
  ["\u001b", "U+001B"],
  ["\r", "U+000D"],
  ["\u00a0", "U+00A0"],
  ["\u3164", "U+3164"],
  ["\u{e0041}", "U+E0041"],
])("%j is named", (character, name) => {
  expect(visiblePieces(`a${character}b`)).toEqual([
    { text: "a", escaped: false },
    { text: name, escaped: true },
    { text: "b", escaped: false },
  ]);
});

test("ordinary text in any script is left alone", () => {
  const text = "echo 'é 日本語 שלום 🙂'\n\tls";
  expect(visiblePieces(text)).toEqual([{ text, escaped: false }]);
});

test("a second line cannot hide in a one-line label", () => {
  expect(visibleLine("ls\npwd\u202e")).toBe("ls ⏎ pwd‹U+202E›");
});
