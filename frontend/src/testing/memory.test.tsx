// @vitest-environment jsdom
import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";

import type { Hit } from "../bindings";
import { at, memory } from "./records";
import { button, click, faults, open, refresh, user } from "./window";

const pick = async (name: RegExp) => user.click(await screen.findByRole("option", { name }));
const pair = (second: number, text: string) => ({
  newer: memory(second, "s1", text),
  older: memory(1, "s1", "Euros."),
});

test("the review queue is counted, a double click settles one pair, and the focus moves on", async () => {
  const engine = open("/memory", ({ reviews }) => reviews.push(pair(30, "Cents."), pair(31, "Pence.")));
  await screen.findByRole("link", { name: "Memory", description: "2 pairs to review" });
  await user.click(await screen.findByRole("tab", { name: "Review (2)" }));
  const [first] = await screen.findAllByRole("button", { name: "Keep the older" });
  expect(await faults()).toEqual([]);
  if (first) await user.dblClick(first);
  await screen.findByRole("tab", { name: "Review (1)" });
  expect(engine.sent("memory.settle")).toMatchObject([{ params: { newer_id: "m30", older_id: "m1", keep: "older" } }]);
  await waitFor(() => expect(document.activeElement).toBe(screen.getByText("Pence.").closest("li")));
});

test("many memories are forgotten at once, and brought back", async () => {
  open("/memory", (engine) => {
    engine.memories = Array.from({ length: 130 }, (_, index) => memory(index, "s1", `Build ${index}`));
  });
  await click("Mark all");
  await click("Forget 130");
  await screen.findByText("No memories yet");
  await click("Bring back");
  await screen.findByText("130 memories");
});

test("one that cannot be forgotten is reported, and stays marked", async () => {
  const engine = open("/memory");
  await click("Mark all");
  await button("Forget 2");
  engine.memories.shift();
  await click("Forget 2");
  await screen.findByText("1 of 2 could not be forgotten");
  await button("Forget 1");
});

test("what was set aside says why, and is restored in bulk", async () => {
  open("/memory", ({ memories }) => {
    for (const it of memories) it.set_aside = { at: at(20), reason: it.id === "m10" ? "rewound" : "upgrade" };
  });
  await click("Forgotten or set aside");
  await screen.findByText("Set aside by an upgrade");
  await pick(/Prices/);
  await screen.findByText(/because the conversation was rewound/);
  await click("Mark all");
  await click("Restore 2");
  await screen.findByText("Nothing is forgotten or set aside");
});

test.each(["here", "elsewhere"])("an edit made %s after marking is in the merge", async (where) => {
  const engine = open("/memory?id=m10");
  await click("Merge or relate");
  if (where === "here") {
    await click("Edit");
    await user.type(screen.getByLabelText("Text"), " Always.");
    await click("Save memory");
    await screen.findByRole("option", { name: /Always.*Marked/ });
  } else {
    engine.supersede("m10", "Prices are cents. Always.");
    await refresh();
    await screen.findByRole("option", { name: /Always/ });
  }
  await pick(/The log/);
  await click("Merge or relate");
  await click("Merge");
  expect(await screen.findByLabelText("Merged text")).toHaveProperty(
    "value",
    "Prices are cents. Always.\nThe log is long.",
  );
});

test("an older version is made current", async () => {
  const engine = open("/memory?id=m10", (engine) => {
    engine.supersede("m10", "Prices are euros.");
    engine.handlers["memory.revert"] = () => engine.supersede("m10+", "Prices are cents.");
  });
  await click("Make this version current");
  await button("Edit");
  expect(engine.sent("memory.revert")).toMatchObject([{ project: "shop", params: { id: "m10" } }]);
});

test("a passage of conversation is forgotten by its turn, and brought back", async () => {
  const said = memory(5, "s1", "Use the blue key.");
  const hit = {
    id: "p1",
    text: said.text,
    at: at(5),
    score: 1,
    parts: {},
    source: { ...said.source, uuids: ["u5"] },
    memory: null,
    context: [],
  };
  const engine = open("/memory?q=blue", ({ handlers }) => {
    handlers["memory.search"] = () => ({ hits: [hit as unknown as Hit], keywords_only: false });
    handlers["memory.forget"] = handlers["memory.restore"] = () => said;
  });
  await click("Regex");
  await pick(/blue key/);
  await click("Forget");
  await screen.findByText("Forgot the passage");
  await click("Bring back");
  await screen.findByText("Restored the passage");
  for (const method of ["memory.forget", "memory.restore"] as const) {
    expect(engine.sent(method)).toMatchObject([{ params: { id: "u5" } }]);
  }
});

test("a memory shows its Markdown, its author and where it holds, which a new one can be given", async () => {
  const noted = { ...memory(40, "s1", "Use **pnpm** here."), folder: "web", branch: "next" };
  noted.source.author = "agent";
  const engine = open("/memory?id=m40", ({ memories }) => memories.push(noted));
  await screen.findByText("pnpm", { selector: "strong" });
  screen.getByRole("option", { name: /Use pnpm here.*Written by an agent.*Only in web, on branch next/ });
  await click("Add memory");
  await user.keyboard("Tabs.");
  await user.type(screen.getByLabelText(/Only in the folder/), "api");
  await user.type(screen.getByLabelText(/Only on the branch/), "main");
  await click("Save memory");
  expect(engine.sent("memory.store")[0]?.params).toMatchObject({ memories: [{ folder: "api", branch: "main" }] });
});

test("an edit changes or lifts where a memory holds, and sends only what changed", async () => {
  const noted = { ...memory(40, "s1", "Use pnpm."), folder: "web", branch: "next" };
  const engine = open("/memory?id=m40", ({ memories }) => memories.push(noted));
  await click("Edit");
  await user.type(screen.getByLabelText(/Only in the folder/), "/ui ");
  await click("Save memory");
  await screen.findByText("Only in web/ui, on branch next");
  await click("Edit");
  await user.clear(screen.getByLabelText(/Only on the branch/));
  await click("Save memory");
  await screen.findByText("Only in web/ui");
  expect(engine.sent("memory.update").map(({ params }) => params)).toMatchObject([
    { content: undefined, folder: "web/ui", branch: undefined },
    { content: undefined, folder: undefined, branch: "" },
  ]);
});

test("a memory of every project cannot be limited to a folder", async () => {
  open("/memory?id=m40", ({ memories }) => memories.push({ ...memory(40, "s1", "Be brief."), scope: "user" }));
  await click("Edit");
  expect(screen.queryByLabelText(/Only in the folder/)).toBeNull();
});
