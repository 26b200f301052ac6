import { expect, test } from "vitest";

import type { Recall } from "../../../bindings";
import { at, receipt, step } from "../../../testing/records";
import { interleave } from "../entries";
import { turnsOf } from "./turns";

const recall = (second: number) => ({ at: at(second), session_id: "s1", trigger: "prompt" }) as Recall;

test("a turn shows by its step, its recall or another request", () => {
  const receipts = [receipt(90, { request: "Ship it" }), receipt(60, { request: "Read it" }), receipt(20), receipt(15)];
  const turns = turnsOf(interleave(receipts, [recall(50), recall(11)], false), [step(20, 10, "Mend it")], []);
  expect(turns.map(({ request, calls, recalls }) => [request, calls.map(({ id }) => id), recalls.length])).toEqual([
    ["Ship it", ["r90"], 0],
    ["Read it", ["r60"], 1],
    ["Mend it", ["r15", "r20"], 1],
  ]);
});

test("100,000 calls are all placed", () => {
  const receipts = Array.from({ length: 100_000 }, (_, index) => receipt(100_000 - index));
  const steps = Array.from({ length: 1000 }, (_, index) => step(99_950 - index * 100, 99_901 - index * 100, "Go on"));
  const turns = turnsOf(interleave(receipts, [], false), steps, []);
  expect([turns.length, turns.every(({ calls }) => calls.length === 100)]).toEqual([1000, true]);
}, 30_000);
