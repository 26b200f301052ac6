import { expect, test } from "vitest";

import type { Recall } from "../../../bindings";
import { at, memory, receipt, step } from "../../../testing/records";
import { interleave } from "../entries";
import { turnsOf } from "./turns";

const recall = (second: number) => ({ at: at(second), session_id: "s1", trigger: "prompt" }) as Recall;

const prompt = (second: number, text: string) => ({
  uuid: `u${second}`,
  speaker: "user" as const,
  at: at(second),
  text,
});

test("each prompt has its calls, its recall and what was kept from it", () => {
  const late = memory(95, "s1", "Cents.");
  late.source.uuids = ["u11"];
  const story = { prompts: [prompt(11, "Mend it"), prompt(51, "Go on"), prompt(80, "Go on")], kept: [late] };
  const entries = interleave([receipt(90), receipt(60), receipt(20), receipt(15)], [recall(50), recall(10)], false);
  const turns = turnsOf(story, entries, [step(20, 10, "Mend")]);
  expect(
    turns.map((it) => [it.request, it.calls.map(({ id }) => id), it.recalls.length, it.steps.length, it.kept.length]),
  ).toEqual([
    ["Go on", ["r90"], 0, 0, 0],
    ["Go on", ["r60"], 1, 0, 0],
    ["Mend it", ["r15", "r20"], 1, 1, 1],
  ]);
});

test("a turn whose prompt was not captured shows by its steps, or by coming first", () => {
  const entries = interleave([receipt(60), receipt(20), receipt(1)], [], false);
  const turns = turnsOf({ prompts: [prompt(10, "Read it")], kept: [] }, entries, [step(60, 50, "Tidy up")]);
  expect(turns.map(({ request, calls }) => [request, calls.length])).toEqual([
    ["Tidy up", 1],
    ["Read it", 1],
    [null, 1],
  ]);
});

test("100,000 calls are all placed", () => {
  const receipts = Array.from({ length: 100_000 }, (_, index) => receipt(100_000 - index));
  const steps = Array.from({ length: 1000 }, (_, index) => step(99_950 - index * 100, 99_901 - index * 100, "Go on"));
  const turns = turnsOf({ prompts: [], kept: [] }, interleave(receipts, [], false), steps);
  expect([turns.length, turns.every(({ calls }) => calls.length === 100)]).toEqual([1000, true]);
}, 30_000);
