import { expect, test } from "vitest";

import type { UndoChange, UndoReport } from "../../bindings";
import { outcomeOf, scopeOf, tickedAtFirst, withAll, withOne } from "./choice";

function change(target: string, changed_since = false): UndoChange {
  return { target, action: "restore", changed_since, diff: null };
}

const changes = [change("notes"), change("notes/a"), change("notes/b"), change("notes/c", true), change("notes2")];
const atFirst = tickedAtFirst(changes);

test("what someone else changed starts unticked, and the preview’s scope stands", () => {
  expect([...atFirst]).toEqual(["notes", "notes/a", "notes/b", "notes2"]);
  expect(scopeOf(changes, atFirst, [])).toEqual({ only: [], overwrite: [] });
  expect(scopeOf(changes, atFirst, ["/srv/shop"])).toEqual({ only: ["/srv/shop"], overwrite: [] });
});

test("ticking what someone else changed overwrites it", () => {
  expect(scopeOf(changes, withOne(atFirst, changes, "notes/c", true), [])).toEqual({
    only: [],
    overwrite: ["notes/c"],
  });
});

test.each(["a/b", "a/b/"])("the folder %s is not asked for while something in it is unticked", (folder) => {
  const nested = [change("."), change("a"), change(folder), change("a/b/c"), change("a/b/d"), change("ab")];
  const ticked = withOne(tickedAtFirst(nested), nested, "a/b/c", false);
  expect(scopeOf(nested, ticked, [])?.only).toEqual(["a/b/d", "ab"]);
});

test("a folder is not overwritten around a file that is kept", () => {
  const theirs = [change("a", true), change("a/b", true), change("a/c", true)];
  expect(scopeOf(theirs, new Set(["a", "a/b"]), [])?.overwrite).toEqual(["a/b"]);
});

test("an empty choice never turns into everything", () => {
  expect(scopeOf(changes, new Set(), [])).toBeNull();
  expect(scopeOf(changes, new Set(["notes"]), [])).toBeNull();
  expect(scopeOf([], new Set(), [])).toBeNull();
});

test("a folder takes its files along, but not someone else’s change", () => {
  const without = withOne(atFirst, changes, "notes", false);
  expect([...without]).toEqual(["notes2"]);
  expect(withOne(without, changes, "notes", true)).toEqual(atFirst);
  expect(withAll(new Set(), changes, true)).toEqual(atFirst);
});

test("one file is left out of many thousands", () => {
  const many = [change("a"), ...Array.from({ length: 50_000 }, (_, index) => change(`a/${index}`))];
  expect(scopeOf(many, withOne(tickedAtFirst(many), many, "a/7", false), [])?.only).toHaveLength(49_999);
});

test("the outcome counts what the engine was not asked for, once", () => {
  const ticked = new Set(["notes/a", "notes2"]);
  const report = (kept: string[]) => ({ changes: [change("notes"), change("notes/a")], kept }) as UndoReport;
  expect(outcomeOf(changes, ticked, report(["notes2"]))).toMatchObject({ kept: ["notes2", "notes/c"], left: 1 });
  expect(outcomeOf(changes, ticked, report(["notes/c"]))).toMatchObject({ kept: ["notes/c"], left: 1 });
});
