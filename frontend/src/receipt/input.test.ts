import { expect, test } from "vitest";

import type { Action } from "../bindings";
import { fileChanges, otherFields, wasCut } from "./input";

const parsed = (action: Action, subject_field: string, change_fields: string[] = []) => ({
  action,
  subject_field,
  change_fields,
  remark_field: null,
});

test("a write is shown as a change from nothing", () => {
  const [write] = fileChanges({ kind: "write", path: "x", content: "b" });
  expect(write?.replacements).toEqual([{ before: "", after: "b" }]);
});

test("no argument is left unseen", () => {
  const edit = parsed({ kind: "edit", path: "x", replacements: [{ before: "a", after: "b" }] }, "file", ["old", "new"]);
  const input = { file: "x", old: "a", new: "b", everywhere: true };
  expect(otherFields({ input, parsed: edit })).toEqual([["everywhere", "true"]]);
  const post = { input: { url: "u", content: "c" }, parsed: parsed({ kind: "unknown" }, "url") };
  expect(otherFields(post)).toEqual([["content", "c"]]);
  expect(otherFields({ input: { url: "u" }, parsed: null })).toEqual([["url", "u"]]);
});

test("a short text that ends in an ellipsis is whole", () => {
  const isCut = (text: string) => wasCut({ input: { text }, parsed: null }, text);
  expect([isCut("Loading…"), isCut(`${"a".repeat(1999)}…`)]).toEqual([false, true]);
});
