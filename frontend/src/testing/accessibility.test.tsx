// @vitest-environment jsdom
import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";

import { approval } from "./records";
import { faults, open } from "./window";

test.each([
  ["/welcome", "Welcome aboard"],
  ["/inbox", "They exist nowhere else."],
  ["/memory", "Prices are cents."],
  ["/memory?id=m10", "Importance"],
  ["/memory?tab=review", "Nothing to review"],
  ["/memory?add", "Add a memory"],
  ["/activity?id=r120", "Undo this call"],
  ["/activity?export", "Export receipts"],
  ["/activity?undo=latest", "price.ts"],
  ["/activity?tab=sessions", "Look at the log"],
  ["/activity?tab=sessions&story=s1&turn=2026-03-01T09:00:10.000Z", "euros"],
  ["/activity?tab=charts", "No calls were checked."],
  ["/undo", "Tidy up"],
  ["/undo?tab=versions", "Find an earlier version of a file"],
  ["/undo?tab=protection", "Skip checkpoints in this folder"],
  ["/work?id=D001", "Tea"],
  ["/work?add", "Add a document"],
  ["/rules", "Thresholds"],
  ["/rules?tab=conduct", "Stop keywords"],
  ["/rules?tab=own", "Add rule"],
  ["/rules?tab=orders", "Never push to main"],
  ["/settings", "Last capture"],
  ["/settings?tab=general", "Trust mode lasts"],
  ["/settings?tab=projects", "/srv/blog"],
  ["/settings?tab=memory", "Retention"],
  ["/settings?tab=models", "Provider’s key"],
  ["/settings?tab=data", "Back up everything"],
  ["/settings?tab=sync", "Sync is off"],
])("axe finds nothing on %s", async (route, text) => {
  open(route, ({ update }) => update.approvals.push(approval(`rm -rf notes${"\necho".repeat(9)}`)));
  await screen.findAllByText(text);
  await waitFor(() => expect(screen.queryByLabelText("Loading")).toBeNull());
  expect(await faults()).toEqual([]);
});
