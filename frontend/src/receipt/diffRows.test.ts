import { expect, test } from "vitest";

import { diffRows } from "./diffRows";

const file = Array.from({ length: 40 }, (_, line) => `line ${line}\n`).join("");

test("a small change to a long file shows with three lines around it", () => {
  const rows = diffRows({ before: file, after: file.replace("line 20", "changed") });
  expect(rows.map(({ text }) => text).join("|")).toBe(
    "17 unchanged lines|line 17|line 18|line 19|line 20|changed|line 21|line 22|line 23|16 unchanged lines",
  );
});

test("text that was cut short is not shown as removing the rest of the file", () => {
  const rows = diffRows({ before: file, after: `${file.slice(0, 100)}…`, isCut: true });
  expect(rows.filter(({ kind }) => kind === "removed")).toEqual([]);
  expect(rows.at(-1)?.text).toContain("cut short");
});
