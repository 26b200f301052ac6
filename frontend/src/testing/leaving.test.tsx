// @vitest-environment jsdom
import { act, screen } from "@testing-library/react";
import { expect, test } from "vitest";

import type { Method } from "../engine/commands";
import type { FakeEngine } from "./engine";
import { askToClose, click, go, open, user } from "./window";

/** From now on, calls of `method` wait until the returned function fails them. */
function stall(engine: FakeEngine, method: Method) {
  const waiting: ((reason: string) => void)[] = [];
  const answer = engine.answer.bind(engine);
  engine.answer = (call) => (call.method === method ? new Promise((_, reject) => waiting.push(reject)) : answer(call));
  return (reason: string) => act(() => waiting.forEach((reject) => reject(reason)));
}

test("closing the window warns once of a sync key that is not kept", async () => {
  open("/settings?tab=sync");
  await user.type(await screen.findByLabelText("Git remote or shared folder"), "/srv/shared");
  await askToClose();
  await user.keyboard("{Enter}");
  await screen.findByLabelText("Sync key");
  expect(screen.queryByText(/close the window again/)).toBeNull();
  go("/inbox");
  await askToClose();
  await askToClose();
  expect(await screen.findAllByText(/Keep your new sync key first/)).toHaveLength(1);
});

test("closing the window warns of unsaved rules and of a dialog's text", async () => {
  open("/rules");
  await user.click(await screen.findByRole("radio", { name: "Relaxed" }));
  go("/memory?add");
  await user.type(await screen.findByLabelText("Text"), "Mine");
  await askToClose();
  await screen.findByText("Your changes under Rules are not saved");
  await screen.findByText("What you typed is not saved");
});

test("a failure is told though its screen has been left", async () => {
  const fail = stall(open("/settings?tab=data"), "backup.create");
  await click("Back up everything");
  await screen.findByText("Backing up…");
  go("/inbox");
  fail("The disk is full");
  await screen.findByText("The disk is full");
});

test("an undo's dialog stays until its outcome is known", async () => {
  const engine = open("/undo?undo=r20");
  await screen.findByText(/ticked/);
  const fail = stall(engine, "undo.run");
  await click("Undo");
  await user.keyboard("{Escape}");
  await click("Cancel");
  fail("The file is locked");
  expect(screen.getByRole("dialog").contains(await screen.findByText("The file is locked"))).toBe(true);
});
