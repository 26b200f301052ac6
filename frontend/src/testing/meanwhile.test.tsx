// @vitest-environment jsdom
import { screen, waitFor, within } from "@testing-library/react";
import { expect, test } from "vitest";

import type { Approval, Document } from "../bindings";
import { approval, DISCUSSION } from "./records";
import { button, click, faults, open, refresh, setLink, user } from "./window";

const REQUEST = approval("rm -rf notes");
const armed = () => waitFor(async () => expect((await button("Edit")).getAttribute("aria-disabled")).toBe("false"));

test.each<[string, string, string, string, Approval[]]>([
  ["times out", "Edit", "Command", "Approve as edited", []],
  ["makes way for another", "Deny with reason", "Reason", "Deny the call", [{ ...REQUEST, id: "a2" }]],
  ["is answered elsewhere", "Edit", "Command", "Approve as edited", [{ ...REQUEST, sent: { kind: "approve" } }]],
])("a draft stays, and cannot be sent, when its request %s", async (_, opener, field, action, approvals) => {
  const engine = open("/inbox", ({ update }) => {
    update.approvals.push(REQUEST);
    // An empty inbox would then give way to the first run.
    update.status.connected = false;
  });
  await armed();
  await click(opener);
  await user.clear(screen.getByLabelText(field));
  await user.keyboard("mine");
  setLink({ state: "connected", update: { ...engine.update, approvals } });
  await screen.findByText(/What you typed cannot be sent/);
  expect(screen.getByLabelText(field)).toHaveProperty("value", "mine");
  expect(await button(action)).toHaveProperty("disabled", true);
  await user.keyboard("{Control>}{Enter}{/Control}");
  expect(engine.sent("approvals.answer")).toEqual([]);
  await click("Cancel");
  await click("Discard");
  expect(screen.queryByRole("group", { name: "Answers" })).toBeNull();
});

test("a reason that is sent leaves nothing behind", async () => {
  const engine = open("/inbox", ({ update, handlers }) => {
    update.approvals.push(REQUEST);
    handlers["approvals.answer"] = () => REQUEST;
  });
  await armed();
  await click("Deny with reason");
  await user.keyboard("Not those{Enter}");
  setLink({ state: "connected", update: { ...engine.update, approvals: [] } });
  await screen.findByText("Nothing is waiting");
});

/** Saves twice, which must show what is there now and get no further. */
async function runInto(theirs: string, action: string) {
  await click(action);
  await screen.findByText(/Changed elsewhere while you were editing/);
  within(screen.getByRole("dialog")).getByText(theirs);
  await click(action);
}

async function insist(consent: string, action: string) {
  await user.click(screen.getByLabelText(consent));
  await click(action);
}

test("an overview that changed elsewhere is replaced only on a confirmation of that very text", async () => {
  let markdown = "A shop.";
  const engine = open("/memory?tab=logbook", ({ handlers }) => {
    handlers["layers.list"] = () => ({ layers: [] });
    handlers["layers.read"] = () => ({ markdown });
    handlers["layers.overview"] = () => ({});
  });
  await click("Edit overview");
  await user.type(screen.getByLabelText("Overview"), " Mine.");
  markdown = "A tea shop.";
  await refresh();
  await runInto("A tea shop.", "Save overview");
  expect(await faults()).toEqual([]);
  markdown = "A coffee shop.";
  await insist("Replace that with mine", "Save overview");
  await within(screen.getByRole("dialog")).findByText("A coffee shop.");
  expect(engine.sent("layers.overview")).toEqual([]);
  await insist("Replace that with mine", "Save overview");
  expect(engine.sent("layers.overview")).toMatchObject([{ params: { markdown: "A shop. Mine." } }]);
});

function openTicket() {
  const ticket: Document = {
    ...DISCUSSION,
    kind: "ticket",
    status: "todo",
    next: ["done"],
    checks: [{ command: "true" }],
  };
  const engine = open("/work?id=D001", ({ handlers }) => {
    handlers["documents.get"] = handlers["documents.move"] = () => ticket;
  });
  return { ticket, engine };
}

test("checks that changed elsewhere are replaced only on a confirmation", async () => {
  const { ticket, engine } = openTicket();
  await click("Mend the checks");
  ticket.checks = [{ command: "npm test" }];
  await refresh();
  await runInto("npm test", "Save checks");
  expect(engine.sent("documents.replace_checks")).toEqual([]);
  await insist("Replace those with mine", "Save checks");
  expect(engine.sent("documents.replace_checks")).toMatchObject([{ params: { checks: [{ command: "true" }] } }]);
});

test("a document that was moved elsewhere is moved again only on a confirmation", async () => {
  const { ticket, engine } = openTicket();
  await click("Mark done");
  ticket.status = "blocked";
  await refresh();
  await runInto("Blocked", "Mark done");
  expect(engine.sent("documents.move")).toEqual([]);
  await insist("Move it anyway", "Mark done");
  expect(engine.sent("documents.move")).toMatchObject([{ params: { status: "done" } }]);
});

test("editing a memory sends only what was edited", async () => {
  const engine = open("/memory?id=m10");
  await click("Edit");
  await user.type(screen.getByLabelText("Title (optional)"), "Prices");
  for (const it of engine.memories) Object.assign(it, { tags: ["money"], importance: 0.9, folder: "web" });
  await refresh();
  await click("Save memory");
  expect(engine.sent("memory.update").map(({ params }) => params)).toEqual([
    { id: "m10", author: "person", title: "Prices" },
  ]);
});
