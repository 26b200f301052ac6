// @vitest-environment jsdom
import { fireEvent, screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";

import { receipt } from "./records";
import { button, click, go, open, refresh, setLink, user } from "./window";

test("Escape asks before it drops a draft, and the focus goes back", async () => {
  open("/work?id=D001");
  await click("Add a note");
  await user.keyboard("Seen{Control>}1{/Control}{Escape}");
  expect(document.activeElement).toBe(await button("Keep editing"));
  await user.keyboard("{Escape} it");
  expect(screen.getByLabelText("Note")).toHaveProperty("value", "Seen it");
  await user.keyboard("{Escape}");
  await click("Discard");
  await waitFor(async () => expect(document.activeElement).toBe(await button("Add a note")));
});

test("a dialog steps aside for “Start the engine”, and comes back with its draft", async () => {
  const { update } = open("/work?id=D001");
  await click("Add a note");
  await user.keyboard("Seen");
  setLink({ state: "stopped" });
  await click("Start the engine");
  setLink({ state: "connected", update });
  expect(await screen.findByLabelText("Note")).toHaveProperty("value", "Seen");
});

test("removing an order asks first, and the focus goes to the next row", async () => {
  const engine = open("/rules?tab=orders");
  await click("Remove “Never push to main”");
  expect(engine.orders).toHaveLength(2);
  await click("Remove order");
  await waitFor(() => expect(document.activeElement).toBe(screen.getByText("Never edit migrations").closest("li")));
  expect(engine.orders.map(({ id }) => id)).toEqual(["o2"]);
});

test("a wrong number is explained beside its field, and stays typed", async () => {
  const engine = open("/settings?tab=general");
  await user.type(await screen.findByLabelText("Trust mode lasts"), ".5{Enter}");
  screen.getByRole("textbox", { description: /Type a whole number of minutes/ });
  go("/inbox");
  go("/settings?tab=general");
  expect(await screen.findByLabelText("Trust mode lasts")).toHaveProperty("value", "60.5");
  expect(engine.sent("config.set")).toEqual([]);
});

test("a typed setting that changed meanwhile needs a second Enter", async () => {
  const engine = open("/settings?tab=general");
  await user.type(await screen.findByLabelText("Trust mode lasts"), "0");
  engine.set("guard.trustMinutes", 5);
  await user.keyboard("{Enter}");
  await screen.findByText(/is now 5/);
  await user.keyboard("{Enter}");
  await waitFor(() => expect(engine.config.guard).toEqual({ trustMinutes: 600, waitSeconds: 120 }));
});

test("a path may begin with ~/", async () => {
  const engine = open("/settings?tab=projects");
  await click("Link a folder to blog");
  await user.keyboard("~/blog{Enter}");
  await waitFor(() =>
    expect(engine.sent("projects.link")[0]?.params).toEqual({ project: "blog", folder: "/home/me/blog" }),
  );
});

test("far down the timeline, new calls arrive and the rows in view stay", async () => {
  const engine = open("/activity", (engine) => {
    engine.receipts = Array.from({ length: 3000 }, (_, index) => receipt(4000 - index));
  });
  const list = await screen.findByRole("listbox");
  for (const rows of [150, 650, 1150]) {
    await screen.findByText(`The latest ${rows.toLocaleString("en")} entries`);
    fireEvent.scroll(list, { target: { scrollTop: (rows - 20) * 50 } });
  }
  await screen.findByText("The latest 1,650 entries");
  const [top, asked] = [list.scrollTop, engine.sent("receipts.list").length];
  engine.receipts.unshift(receipt(4002), receipt(4001));
  await refresh();
  await screen.findByText("The latest 1,652 entries");
  expect(list.scrollTop).toBe(top + 100);
  expect(engine.sent("receipts.list").length - asked).toBeLessThanOrEqual(4);
  expect(screen.getAllByRole("option", { name: /echo/ }).length).toBeLessThan(40);
});
