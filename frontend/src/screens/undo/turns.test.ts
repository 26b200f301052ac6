import { expect, test } from "vitest";

import type { TimelineStep } from "../../bindings";
import { byTurn } from "./turns";

function step(id: string, fields: Partial<TimelineStep> = {}) {
  return { id, kind: "call", session_id: "s", turn: "t", request: null, ...fields } as TimelineStep;
}

const grouped = (...steps: TimelineStep[]) => byTurn(steps).map((it) => it.steps.map(({ id }) => id).join(""));

test("calls belong together by both session and turn", () => {
  expect(grouped(step("a"), step("b"), step("c", { turn: "u" }))).toEqual(["ab", "c"]);
  expect(grouped(step("a"), step("b", { session_id: "other" }))).toEqual(["a", "b"]);
});

test("a change from outside keeps its place in time", () => {
  expect(grouped(step("a"), step("b", { kind: "outside" }), step("c"))).toEqual(["a", "b", "c"]);
});

test("calls with no known turn stand alone", () => {
  expect(grouped(step("a", { turn: null }), step("b", { turn: null }))).toEqual(["a", "b"]);
});

test("a turn is named by whichever call knows the request", () => {
  expect(byTurn([step("a"), step("b", { request: "Tidy up" })])).toMatchObject([{ id: "b", request: "Tidy up" }]);
});
