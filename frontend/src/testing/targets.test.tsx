// @vitest-environment jsdom
import { fireEvent, screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";

import { approval, BLOG, run, SHOP, WORKTREE } from "./records";
import { button, click, go, open, refresh, user } from "./window";

const rule = (pattern: string) => ({ pattern, condition: "", severity: "HIGH", reason: "" });

test("an order goes to the project on screen, though another becomes the latest", async () => {
  const engine = open("/rules?tab=orders");
  await user.type(await screen.findByLabelText("New order"), "Never deploy");
  engine.projects = [BLOG, SHOP];
  await refresh();
  go("/inbox");
  go("/rules?tab=orders");
  await click("Add order");
  expect(engine.sent("orders.add")).toMatchObject([{ project: "shop", params: { words: "Never deploy" } }]);
});

test("the run that was opened is stopped", async () => {
  const engine = open("/work");
  await click("Stop the run");
  await click("Stop the run");
  await waitFor(() => expect(engine.sent("runs.stop")).toHaveLength(1));
});

test.each([
  ["in another worktree", { checkout: WORKTREE }, /now active in .srv.shop-fix/],
  ["that began meanwhile", { runs: { [SHOP.folder]: run(9, "Later") } }, /another has begun/],
])("a run %s is not stopped in its place", async (_, change, refusal) => {
  const engine = open("/work");
  await click("Stop the run");
  Object.assign(engine, change);
  await refresh();
  await click("Stop the run");
  await screen.findByText(refusal);
  expect(engine.sent("runs.stop")).toEqual([]);
});

test("a note is not written to another worktree's document, and stays typed", async () => {
  const engine = open("/work?id=D001");
  await click("Add a note");
  await user.keyboard("Seen");
  engine.checkout = WORKTREE;
  await refresh();
  await click("Add to the log");
  await screen.findByText(/Nothing was changed/);
  expect(screen.getByLabelText("Note")).toHaveProperty("value", "Seen");
  expect(engine.sent("documents.append")).toEqual([]);
});

test("undoing the last change names its checkout and the call that was previewed", async () => {
  const engine = open("/activity?undo=latest");
  await screen.findByText(WORKTREE);
  await click("Undo");
  expect(engine.sent("undo.run").at(-1)?.params).toMatchObject({ receipt_id: "r120", apply: true });
});

test("a second click removes no second row", async () => {
  open("/rules?tab=own", (engine) => engine.set("severity.userRules", [rule("Write"), rule("Read")]));
  fireEvent.click(await button("Remove rule 1"), { detail: 1 });
  fireEvent.click(await button("Remove rule 1"), { detail: 2 });
  expect(screen.getAllByRole("button", { name: /Remove rule/ })).toHaveLength(1);
});

test("a form that is sent twice is acted on once", async () => {
  const engine = open("/rules?tab=orders");
  const field = await screen.findByLabelText("New order");
  await user.type(field, "Never deploy");
  fireEvent.submit(field);
  fireEvent.submit(field);
  await waitFor(() => expect(field).toHaveProperty("value", ""));
  expect(engine.sent("orders.add")).toHaveLength(1);
});

test("rules that were added elsewhere outlast a save, which sends only its own key", async () => {
  const engine = open("/rules?tab=own", (engine) => engine.set("severity.userRules", [rule("Write"), rule("Read")]));
  await click("Remove rule 1");
  engine.set("severity.userRules", [rule("Write"), rule("Read"), rule("Fetch")]);
  await click("Save changes");
  await screen.findByText("Fetch");
  expect(engine.sent("config.set")[0]?.params).toEqual({
    changes: { "severity.userRules": [rule("Read"), rule("Fetch")] },
  });
});

test("a setting that was changed elsewhere is replaced only after that is shown", async () => {
  const engine = open("/rules");
  await user.click(await screen.findByRole("radio", { name: "Relaxed" }));
  engine.set("preset", "strict");
  await refresh();
  await click("Save changes");
  await screen.findByText(/preset is now "strict"/);
  expect(engine.config.preset).toBe("strict");
  await click("Save changes");
  await waitFor(() => expect(engine.config.preset).toBe("relaxed"));
});

test("a key is stored after its address, and not at all if that is refused", async () => {
  const engine = open("/settings?tab=models");
  async function enter(address: string) {
    await user.type(await screen.findByLabelText("Server address"), address);
    await user.type(screen.getByLabelText("Provider’s key"), "made-up{Enter}");
  }
  await enter("/new");
  await screen.findByText("Stored in the keychain");
  expect(engine.calls.map(({ method }) => method).filter((it) => /config.(set|key)/.test(it))).toEqual([
    "config.set",
    "config.key",
  ]);

  delete engine.handlers["config.set"];
  await enter("/refused");
  await screen.findByText(/Save the address first/);
  expect(engine.sent("config.key")).toHaveLength(1);
});

test("a command that is edited to nothing cannot be approved", async () => {
  const engine = open("/inbox", ({ update }) => update.approvals.push(approval("rm -rf notes")));
  await waitFor(async () => expect((await button("Edit")).getAttribute("aria-disabled")).toBe("false"));
  await click("Edit");
  await user.clear(screen.getByLabelText("Command"));
  await user.keyboard(" {Control>}{Enter}{/Control}");
  await screen.findByText(/The command cannot be empty/);
  expect(engine.sent("approvals.answer")).toEqual([]);
});
