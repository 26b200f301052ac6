// @vitest-environment jsdom
import { fireEvent, screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";

import { approval, order } from "./records";
import { button, click, faults, go, open, user } from "./window";

test("an order shows its limits, and those of a new one outlast a visit elsewhere", async () => {
  const limits = { folder: "db", branch: "main", session_id: "s1", unless_asked: true };
  const engine = open("/rules?tab=orders", ({ orders }) => orders.push(order("o3", "Never drop", limits)));
  await screen.findByText("Holds in db, on branch main, in the session “Store prices as cents”, unless you ask for it");
  await user.type(screen.getByLabelText("New order"), "Never deploy");
  await user.click(screen.getByText("Limit the new order"));
  await user.type(screen.getByLabelText("Only in the folder"), "db");
  await user.type(screen.getByLabelText("Only on the branch"), "main");
  await user.selectOptions(screen.getByLabelText("Only in the session"), "s1");
  await user.click(screen.getByLabelText("Unless I ask for it"));
  fireEvent.change(screen.getByLabelText("Until"), { target: { value: "2001-01-01T09:00" } });
  go("/inbox");
  go("/rules?tab=orders");
  await click("Add order");
  await screen.findByText(/is in the past/);
  expect(await faults()).toEqual([]);
  fireEvent.change(screen.getByLabelText("Until"), { target: { value: "2999-01-01T09:00" } });
  await click("Add order");
  const until = new Date("2999-01-01T09:00").toISOString();
  expect(engine.sent("orders.add")).toMatchObject([{ params: { limits: { ...limits, until } } }]);
});

test("an order shows what it leaves out", async () => {
  const except = [{ kind: "path" as const, pattern: "db/seeds" }];
  open("/rules?tab=orders", ({ orders }) => orders.push(order("o3", "Never change db, except db/seeds", { except })));
  expect(await screen.findByText("Holds except for changing db/seeds")).toBeTruthy();
});

test("a rule of an instruction file becomes an order when it is accepted", async () => {
  const engine = open("/rules?tab=orders", ({ offered }) => offered.push(order("x", "Use pnpm, not npm")));
  await user.dblClick(await button("Accept “Use pnpm, not npm”"));
  expect(engine.sent("orders.add")).toMatchObject([{ project: "shop", params: { words: "Use pnpm, not npm" } }]);
});

test("a call that breaks an order is approved once, or with the order dropped", async () => {
  const engine = open("/inbox", ({ update }) => update.approvals.push({ ...approval("git push"), order_id: "o1" }));
  const ready = (name: string) =>
    waitFor(async () => expect((await button(name)).getAttribute("aria-disabled")).toBe("false"));
  await ready("Approve once");
  await click("Approve and drop this order");
  await screen.findByText("Never push to main");
  await waitFor(async () => expect(await button("Approve and drop")).toHaveProperty("disabled", false));
  await click("Approve and drop");
  expect(engine.sent("approvals.answer")).toMatchObject([{ params: { id: "a1", answer: { kind: "drop_order" } } }]);
});
