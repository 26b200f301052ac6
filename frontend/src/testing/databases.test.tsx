// @vitest-environment jsdom
import { screen, waitFor, within } from "@testing-library/react";
import { expect, test } from "vitest";

import type { Database, UndoReport } from "../bindings";
import { at, SHOP } from "./records";
import { click, faults, open, refresh, user } from "./window";

const ROUTE = "/undo?tab=protection";
const DEV: Database = { id: "d1", name: "dev", address: "dev at localhost:5432", is_watched: false, saved_at: at(5) };
const toggle = () => screen.findByRole("switch", { name: `Watch ${DEV.address}` });

test("a project without databases shows nothing about them", async () => {
  open(ROUTE);
  await screen.findByText("Skip checkpoints in this folder");
  await refresh();
  expect(screen.queryByText("Development databases")).toBeNull();
});

test("a database is watched by its id, in the checkout that is shown", async () => {
  const engine = open(ROUTE, ({ databases }) => databases.push(DEV));
  await screen.findByText(/^Last saved /);
  await user.dblClick(await toggle());
  await waitFor(async () => expect((await toggle()).getAttribute("aria-checked")).toBe("true"));
  expect(engine.sent("databases.watch")).toEqual([
    { params: { database: "d1", is_watched: true }, project: SHOP.id, checkout: SHOP.folder },
  ]);
  expect(await faults()).toEqual([]);
});

test("a database that cannot be reached says so in its row", async () => {
  open(ROUTE, ({ databases, handlers }) => {
    databases.push({ ...DEV, saved_at: null });
    handlers["databases.watch"] = () => {
      throw new Error(`${DEV.address} cannot be reached`);
    };
  });
  await user.click(await toggle());
  expect((await screen.findByText(/cannot be reached/)).closest("li")?.textContent).toContain("No copy yet");
  expect((await toggle()).getAttribute("aria-checked")).toBe("false");
});

test("an undo says what a database goes back to, and how a push is undone", async () => {
  const diff = "[as at 2026-03-01 09:00:05: 2 tables. What has been written since is replaced, and saved first]";
  const report: UndoReport = {
    receipt_id: "r120",
    summary: "A turn",
    changes: [{ target: `database ${DEV.address}`, action: "replace", changed_since: false, diff }],
    skipped: ["main on origin: run `taffrail undo r120` in a terminal, which pushes with your own git"],
    kept: [],
    failures: 0,
    undo_receipt_id: null,
  };
  open("/undo?undo=r120", ({ handlers }) => (handlers["undo.run"] = () => report));
  await screen.findByText(/^As at 2026-03-01 09:00:05: 2 tables\./);
  screen.getByText("taffrail undo r120");
  expect(screen.queryByRole("button", { name: /^Diff/ })).toBeNull();
  expect(screen.queryByText("Cannot be put back")).toBeNull();
  await click("Undo");
  within(await screen.findByRole("dialog", { name: "Partly undone: 1 change" })).getByText("taffrail undo r120");
});
