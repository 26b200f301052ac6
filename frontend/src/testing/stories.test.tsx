// @vitest-environment jsdom
import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";

import type { FakeEngine } from "./engine";
import { at, receipt, step } from "./records";
import { click, open, refresh } from "./window";

const STORY = "/activity?tab=sessions&story=s1";
const countDown = (length: number) => Array.from({ length }, (_, index) => length - index);

test("a loss from long ago needs no attention once it is undone", async () => {
  const lost = [{ target: "draft.md", how: "removed" as const, is_saved: true }];
  const loss = receipt(100, { changes: { created: 0, changed: 0, removed: 1, items: [], lost } });
  open(
    STORY,
    (engine) => (engine.receipts = countDown(900).map((second) => (second === 100 ? loss : receipt(second)))),
  );
  await screen.findByText("Destroyed something that Undo can bring back");
  loss.undone_by = "r999";
  await refresh();
  await screen.findByText("Nothing needs your attention.");
});

test("the earliest turn of a long story has its changes", async () => {
  const seconds = countDown(3400);
  const steps = seconds.map((second) =>
    second <= 100 ? step(second, 0, "Begin") : step(second, second - ((second - 101) % 100), "Go on"),
  );
  open(`${STORY}&turn=${at(0)}`, (engine) => {
    engine.receipts = seconds.map((second) => receipt(second));
    engine.handlers["sessions.story"] = () => ({ prompts: [], kept: [] });
    engine.handlers["undo.timeline"] = ({ limit = 50 }) => ({
      steps: steps.slice(0, limit),
      has_more: limit < steps.length,
    });
  });
  await screen.findByText(/in the latest 2,\d+ calls/);
  await click("Show earlier");
  await screen.findByRole("heading", { name: "Begin" });
  await screen.findByRole("button", { name: "Undo turn" });
});

const unlist = ({ handlers }: FakeEngine) => (handlers["sessions.list"] = () => ({ sessions: [] }));

test("a session that is too old for the list is named by its first request", async () => {
  open(STORY, unlist);
  await waitFor(() => expect(document.querySelector(".story-head h2")?.textContent).toBe("Store prices as cents"));
});

test("so it is on the timeline", async () => {
  open("/activity?session=s1", unlist);
  await screen.findByText("Store prices as cents", { selector: "option" });
  await screen.findByText(/· Store prices as cents/, { selector: "small" });
});
