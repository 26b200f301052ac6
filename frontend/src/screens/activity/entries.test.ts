import { expect, test } from "vitest";

import type { Recall, Receipt } from "../../bindings";
import { interleave } from "./entries";

const at = (seconds: string) => `2026-03-01T10:00:${seconds}Z`;
const receipts = [
  { id: "new", at: at("30.5"), session_id: "a" },
  { id: "old", at: at("20"), session_id: "b" },
] as Receipt[];
const recalls = [
  { at: at("30"), session_id: "a" },
  { at: at("10"), session_id: "b" },
] as Recall[];

test("entries are ordered by time, not by its spelling", () => {
  expect(interleave(receipts, recalls, false).map((entry) => entry.at)).toEqual(["30.5", "30", "20", "10"].map(at));
});

test("a recall waits for the receipts that came after it", () => {
  expect(interleave(receipts, recalls, true).at(-1)?.id).toBe("old");
});
