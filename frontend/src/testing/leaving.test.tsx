// @vitest-environment jsdom
import { screen } from "@testing-library/react";
import { expect, test } from "vitest";

import { askToClose, go, open, user } from "./window";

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
