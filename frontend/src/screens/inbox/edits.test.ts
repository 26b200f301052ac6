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
