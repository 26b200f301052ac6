// @vitest-environment jsdom
import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";

import type { Method } from "../engine/commands";
import type { FakeEngine } from "./engine";
import { BLOG, receipt, SHOP, WORKTREE } from "./records";
import { button, click, go, open, refresh, user } from "./window";

const IN_WORKTREE = [{ ...SHOP, folder: WORKTREE }, BLOG];
const pick = async (folder: string) => user.selectOptions(await screen.findByLabelText("Checkout"), folder);
const checkoutOf = (engine: FakeEngine, method: Method) => engine.sent(method).at(-1)?.checkout;

test("a memory is shared in the checkout on screen, though another becomes the latest", async () => {
  const team = { folder: "", trusted: true, shared: [], waiting: 0, problems: [] };
  const engine = open("/memory?id=m10", ({ handlers }) => {
    handlers["memory.team"] = handlers["memory.share"] = () => team;
  });
  await button("Share with the team");
  engine.projects = IN_WORKTREE;
  await refresh();
  expect(await screen.findByLabelText("Checkout")).toHaveProperty("value", SHOP.folder);
  await click("Share with the team");
  expect([checkoutOf(engine, "memory.team"), checkoutOf(engine, "memory.share")]).toEqual([SHOP.folder, SHOP.folder]);
});

test("a text is erased in the checkout that was picked", async () => {
  const engine = open("/memory", ({ handlers }) => {
    handlers["memory.purge"] = () => ({ memories: 1, turns: 0, receipts: 0, versions: 0, items: [], stays: [] });
  });
  await pick(WORKTREE);
  go("/memory?erase");
  await user.type(await screen.findByLabelText("Text to erase"), "cents{Enter}");
  await click("Erase");
  expect(engine.sent("memory.purge").map(({ checkout }) => checkout)).toEqual([WORKTREE, WORKTREE]);
});

test("an import names the checkout that was picked", async () => {
  const engine = open("/settings?tab=data");
  await pick(WORKTREE);
  await user.type(screen.getByLabelText("Path to import"), "/srv/notes.jsonl{Enter}");
  await waitFor(() => expect(checkoutOf(engine, "import.run")).toBe(WORKTREE));
  expect(checkoutOf(engine, "import.find")).toBe(WORKTREE);
});

test("the simulator and the offered orders name the checkout that was picked", async () => {
  const engine = open("/rules?tab=orders");
  await pick(WORKTREE);
  await user.type(screen.getByLabelText("Command"), "git status{Enter}");
  expect([checkoutOf(engine, "guard.simulate"), checkoutOf(engine, "orders.suggest")]).toEqual([WORKTREE, WORKTREE]);
});

test.each([
  ["its own checkout", SHOP.folder, SHOP.folder],
  ["none if its own has gone too", WORKTREE, undefined],
])("once the worktree on screen is removed, undoing a call names %s", async (_, worktree, checkout) => {
  const engine = open("/undo", (engine) => {
    engine.projects = IN_WORKTREE;
    engine.handlers["receipts.get"] = () => receipt(20, { place: { worktree, branch: null, subfolder: "" } });
  });
  await screen.findByText("Tidy up");
  engine.checkouts = [SHOP.folder];
  go("/undo?undo=r20");
  await screen.findByText(/ticked/);
  await click("Undo");
  expect(engine.sent("undo.run").find(({ params }) => (params as { apply: boolean }).apply)).toMatchObject({
    checkout,
  });
});
