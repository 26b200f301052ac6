import { expect, test } from "vitest";

import { CAPTION_DROP, labelPlace, moments, stateAt } from "./graph";

const old = { created_at: "2026-01-01T00:00:00Z", superseded_at: "2026-02-01T00:00:00Z", forgotten_at: null };
const current = { created_at: "2026-02-01T00:00:00Z", superseded_at: null, forgotten_at: null };

test("at each moment exactly one version is current", () => {
  expect(moments([current, old]).map((time) => [stateAt(old, time), stateAt(current, time)])).toEqual([
    ["current", "unborn"],
    ["past", "current"],
  ]);
});

test("a relation's name stays off the caption of the node above it, at any slope", () => {
  for (let drop = 0; drop <= 180; drop += 5) {
    const { y } = labelPlace({ x: 0, y: drop }, { x: 170, y: 0 });
    expect(Math.abs(y - CAPTION_DROP)).toBeGreaterThanOrEqual(16);
  }
});
