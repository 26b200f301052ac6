// @vitest-environment jsdom
import { fireEvent, screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";

import { approval, BLOG, DISCUSSION, run, SHOP, WORKTREE } from "./records";
import { button, click, faults, go, open, refresh, user } from "./window";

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

const IN_WORKTREE = [{ ...SHOP, folder: WORKTREE }, BLOG];

test("the run that was opened is stopped, though another worktree becomes the latest", async () => {
  const engine = open("/work");
  await click("Stop the run");
  engine.projects = IN_WORKTREE;
  await refresh();
  await click("Stop the run");
  expect(engine.sent("runs.stop")).toMatchObject([{ checkout: SHOP.folder, params: { discussion: "D001" } }]);
});

test("the picker leads to another worktree's run", async () => {
  const engine = open("/work", ({ runs }) => (runs[WORKTREE] = { ...run(2, "Mend the cart"), kind: "reviewed" }));
  await user.selectOptions(await screen.findByLabelText("Checkout"), WORKTREE);
  await screen.findByText(/Reviewed workflow/);
  await click("Stop the run");
  await click("Stop the run");
  expect(engine.sent("runs.stop")).toMatchObject([{ checkout: WORKTREE, params: { discussion: "D002" } }]);
});

test("a run that began meanwhile is not stopped in its place", async () => {
  const engine = open("/work");
  await click("Stop the run");
  engine.runs[SHOP.folder] = run(9, "Later");
  await refresh();
  await click("Stop the run");
  await screen.findByText(/another has begun/);
});

test("a note for a worktree that is gone is refused and stays typed, and the documents still show", async () => {
  const engine = open("/work?id=D001", (engine) => (engine.projects = IN_WORKTREE));
  await click("Add a note");
  await user.keyboard("Seen");
  engine.checkouts = [SHOP.folder];
  await refresh();
  await click("Add to the log");
  await screen.findByText(/^.srv.shop-fix is no longer a checkout/);
  expect(screen.getByLabelText("Note")).toHaveProperty("value", "Seen");
  go("/inbox");
  go("/work");
  await screen.findByText("Make the tests quick");
});

test("a mended check keeps what was not edited", async () => {
  const checks = [{ command: "npm tes", expect: "ok", timeout_seconds: 9 }, { command: "true" }];
  const engine = open("/work?id=D001", ({ handlers }) => {
    handlers["documents.get"] = () => ({ ...DISCUSSION, kind: "ticket", checks });
  });
  await click("Mend the checks");
  await user.type(screen.getByLabelText("Check 1: command"), "t");
  await click("Remove check 2");
  expect(await faults()).toEqual([]);
  await click("Save checks");
  expect(engine.sent("documents.replace_checks")).toMatchObject([
    { checkout: SHOP.folder, params: { id: "D001", checks: [{ ...checks[0], command: "npm test" }] } },
  ]);
});

test("undoing the last change names its checkout and the call that was previewed", async () => {
  const engine = open("/activity?undo=latest");
  await user.selectOptions(await screen.findByLabelText("Checkout"), WORKTREE);
  await screen.findByText(WORKTREE, { selector: "code, code *" });
  expect(engine.sent("undo.run").at(-1)).toMatchObject({ checkout: WORKTREE, params: { receipt_id: null } });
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
  expect(engine.sent("config.set").at(-1)?.params).toEqual({
    changes: { "severity.userRules": [rule("Read"), rule("Fetch")] },
    expected: { "severity.userRules": [rule("Write"), rule("Read"), rule("Fetch")] },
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
  expect(engine.calls.map(({ method }) => method).filter((it) => /config.(set|key)$/.test(it))).toEqual([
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
