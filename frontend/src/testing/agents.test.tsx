// @vitest-environment jsdom
import { screen, waitFor, within } from "@testing-library/react";
import { expect, test } from "vitest";

import type { Action, Approval, Hit, Receipt } from "../bindings";
import type { FakeEngine } from "./engine";
import { approval, at, memory, receipt } from "./records";
import { button, click, faults, go, open, refresh, setLink, user } from "./window";

async function agentRow(name: string) {
  const row = (await screen.findByText(name, { selector: "li strong" })).closest("li");
  if (!row) throw new Error(`${name} has no row.`);
  return within(row);
}

async function answer(name: string) {
  await waitFor(async () => expect((await button(name)).getAttribute("aria-disabled")).toBe("false"));
  await click(name);
}

function held(fields: Partial<Approval>, call: Partial<Receipt> = {}): Approval {
  const request = approval("rm -rf notes");
  const expires_at = new Date(Date.now() + 3_600_000).toISOString();
  return { ...request, expires_at, receipt: { ...request.receipt, agent: "codex", ...call }, ...fields };
}

const patched = (action: Action, text = "The patch"): Partial<Receipt> => ({
  tool: "Patch",
  input: { text },
  parsed: { action, subject_field: null, change_fields: ["text"], remark_field: null },
});

const PATCH: Action = {
  kind: "patch",
  changes: [
    { kind: "write", path: "new.ts", content: "fresh\n" },
    { kind: "edit", path: "price.ts", replacements: [{ before: "euros\n", after: "pence\n" }] },
    { kind: "move", from: "price.ts", to: "cost.ts" },
    { kind: "delete", path: "old\u202e.ts" },
  ],
};

const shownChanges = () =>
  [...document.querySelectorAll(".call :is(.call-file, ins, del)")].map((it) => it.textContent);

test("the first run offers the first agent and those that are found, and says what is left to do", async () => {
  open("/welcome", ({ agents: [first], update }) => {
    update.status.connected = false;
    if (first) Object.assign(first, { is_found: false, connected_at: null, last_event: null });
  });
  const offers = within(await screen.findByRole("list", { name: "Agents" })).getAllByRole("button");
  expect(offers.map((it) => it.textContent)).toEqual(["Connect Claude Code", "Connect Codex"]);
  expect(screen.queryByText("Trust Taffrail’s hooks.")).toBeNull();
  await click("Connect Claude Code");
  await (await agentRow("Claude Code")).findByText("claude-code is not installed.");
  await click("Connect Codex");
  const codex = await agentRow("Codex");
  await codex.findByText("Trust Taffrail’s hooks.");
  await codex.findByText("Codex is set up.");
  expect(codex.queryByRole("button")).toBeNull();
  expect(await faults()).toEqual([]);
});

test("Settings says how each agent stands, and shows the last step until a hook fires", async () => {
  const engine = open("/settings");
  (await agentRow("Claude Code")).getByText(/^Connected\. Its hooks last fired/);
  const [codex, cursor] = [await agentRow("Codex"), await agentRow("Cursor")];
  cursor.getByText("Not found on this machine.");
  cursor.getByText(/has not been run/);
  codex.getByText("Found, and not connected.");
  codex.getByText("Tried with version 1.2.3.");
  await click("Connect Codex");
  await codex.findByText("Connected. None of its hooks has fired yet.");
  codex.getByText("Trust Taffrail’s hooks.");
  expect(await faults()).toEqual([]);
  for (const it of engine.agents) it.last_event = at(700);
  await refresh();
  await codex.findByText(/Its hooks last fired/);
  expect(codex.queryByText("Trust Taffrail’s hooks.")).toBeNull();
});

test("disconnecting asks first, and warns when the engine would stop", async () => {
  const engine = open("/settings", (engine) => engine.connect("codex", true));
  const connected = () => engine.agents.filter(({ connected_at }) => connected_at).map(({ id }) => id);
  await click("Disconnect Codex");
  expect(connected()).toEqual(["claude-code", "codex"]);
  expect(screen.queryByText(/the engine stops too/)).toBeNull();
  await click("Disconnect");
  await screen.findByText("Codex is disconnected.");
  await button("Connect Codex");
  await click("Disconnect Claude Code");
  await screen.findByText(/the engine stops too/);
  await click("Cancel");
  expect(connected()).toEqual(["claude-code"]);
});

test("receipts and sessions name their agent", async () => {
  open("/activity?id=r2", (engine) => {
    engine.receipts = [receipt(3, { agent: "newcomer" }), receipt(2, { agent: "codex" }), receipt(1)];
  });
  for (const name of [/echo 1.*Claude Code/, /echo 2.*Codex/, /echo 3.*newcomer/]) {
    await screen.findByRole("option", { name });
  }
  await screen.findByText("Codex", { selector: "dd" });
  go("/activity?tab=sessions");
  expect((await button("Look at the log")).closest("li")?.textContent).toContain("Codex");
});

test("memories and hits name their agent, where it is known", async () => {
  const [written, said] = [memory(40, "s2", "Use pnpm."), memory(41, "s2", "Use the blue key.")];
  written.source = { ...written.source, author: "agent", agent: "codex" };
  said.source.agent = "codex";
  const context = [{ uuid: "u1", speaker: "assistant", at: at(42), text: "Noted." }];
  const hit = {
    id: "p1",
    text: said.text,
    at: at(41),
    score: 1,
    parts: {},
    source: said.source,
    memory: null,
    context,
  };
  open("/memory?id=m41", ({ memories, handlers }) => {
    memories.push(written, said);
    handlers["memory.search"] = () => ({ hits: [hit as unknown as Hit], keywords_only: false });
  });
  await screen.findByRole("option", { name: /Use pnpm.*Written by Codex/ });
  await screen.findByText(/From what you said to Codex/);
  expect(screen.getByRole("option", { name: /Prices/ }).textContent).not.toMatch(/Claude|Codex/);
  go("/inbox");
  go("/memory?q=blue");
  await click("Regex");
  await user.click(await screen.findByRole("option", { name: /blue key.*Conversation.*Codex/ }));
  await screen.findByText(/^Conversation with Codex/);
  screen.getByText("Codex", { selector: ".entry strong" });
});

test("a held call counts down to its own agent", async () => {
  open("/inbox", ({ update }) => update.approvals.push(held({})));
  await screen.findByText(/Goes back to Codex in/);
  expect(screen.getAllByRole("timer")).toHaveLength(2);
});

function deferring({ update, handlers }: FakeEngine) {
  const request = held({ is_deferred: true });
  update.approvals.push(request, held({ id: "a2", is_deferred: true, subject: "rm -rf data" }));
  handlers["approvals.answer"] = ({ answer }) => Object.assign(request, { sent: answer });
}

test("a deferred request has no countdown, and its approval says to try again though the inbox moves on", async () => {
  const engine = open("/inbox", deferring);
  await screen.findByText(/refused for now, because Codex could not ask you.*within an hour/);
  expect(screen.queryByRole("timer")).toBeNull();
  await answer("Approve");
  await screen.findByText(/^Now tell Codex to try again/);
  await screen.findByText("rm -rf data", { selector: "pre" });
  setLink({ state: "connected", update: { ...engine.update } });
  await click(/Answered/);
  await screen.findByText(/^Now tell Codex to try again/, { selector: ".answers" });
});

test("a deferred request that is denied asks for no other try", async () => {
  open("/inbox", ({ update }) =>
    update.approvals.push(held({ is_deferred: true, sent: { kind: "deny", reason: "" } })),
  );
  await screen.findByText(/^Your denial counts when Codex makes the same call again/);
});

test.each(["/inbox", "/activity?id=r900"])("%s shows what a patch does to each file", async (route) => {
  const request = held({ subject: "new.ts, price.ts" }, patched(PATCH));
  open(route, ({ update, receipts }) => {
    update.approvals.push(request);
    receipts.unshift(request.receipt);
  });
  await screen.findByText("pence");
  await screen.findByText("fresh");
  expect(shownChanges()).toEqual([
    "Writes new.ts",
    "fresh",
    "Changes price.ts",
    "euros",
    "pence",
    "Moves price.ts → cost.ts",
    expect.stringMatching(/^Removes old.?U\+202E.?\.ts$/),
  ]);
  expect(screen.queryByText("The patch")).toBeNull();
  expect(await faults()).toEqual([]);
});

test("a lone removal is named, and a patch that was cut short says that there may be more", async () => {
  const call = patched({ kind: "delete", path: "old.ts" }, "The pat…");
  open("/inbox", ({ update }) => update.approvals.push(held({ subject: "old.ts" }, call)));
  await screen.findByText("Removes");
  expect(shownChanges()).toEqual(["Removes old.ts", expect.stringContaining("may change or remove more files")]);
});

test("past conversations are read from the folders that the engine knows", async () => {
  const found = { running: false, files: 2, files_done: 0, bytes: 9, bytes_done: 0, seconds_left: null, skipped: [] };
  const engine = open("/settings?tab=data", ({ handlers }) => (handlers["backfill.run"] = () => found));
  await click("Remember them");
  await waitFor(() =>
    expect(engine.sent("backfill.run").map(({ params }) => params)).toContainEqual({ action: "start" }),
  );
});
