import { expect, test } from "vitest";

import { editedFields } from "./edits";

const original = { command: "TOKEN=[REDACTED] make", description: "Build", timeout: 5 };

test("only changed fields are sent, each with its type", () => {
  expect(editedFields(original, { command: original.command, description: "7", timeout: "7" })).toEqual({
    fields: { description: "7", timeout: 7 },
  });
});

test("a mask is never sent as if it were the secret", () => {
  expect(editedFields(original, { command: "TOKEN=[REDACTED] make test" }).problem).toContain("masked");
});

test("a field that is not text must be JSON", () => {
  expect(editedFields(original, { timeout: "soon" }).problem).toContain("timeout must be JSON");
});

test("the mark for private text is never sent as if it were the text", () => {
  const held = { command: "echo [private] > a" };
  expect(editedFields(held, { command: "echo [private] > b" }).problem).toContain("masked");
  expect(editedFields(held, { command: "echo hello > b" })).toEqual({ fields: { command: "echo hello > b" } });
});

test("a command whose middle is left out cannot be edited, though the other fields can", () => {
  const held = { command: "echo a\n[…]\nrm -r notes\n[…]\necho z", timeout: 5 };
  expect(editedFields(held, { command: "echo a" }).problem).toContain("cannot be edited");
  expect(editedFields(held, { command: held.command, timeout: "7" })).toEqual({ fields: { timeout: 7 } });
});
