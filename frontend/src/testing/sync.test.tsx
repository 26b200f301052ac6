// @vitest-environment jsdom
import { act, screen, waitFor } from "@testing-library/react";
import { expect, test, vi } from "vitest";

import type { SyncStarted, SyncStatus } from "../bindings";
import { useDrafts } from "../ui/drafts";
import { SYNC_KEY } from "./engine";
import { BLOG, SHOP } from "./records";
import { button, click, faults, go, open, refresh, setLink, user } from "./window";

const ROUTE = "/settings?tab=sync";
const REMOTE = "git@example.test:me/memory.git";

const typeTarget = async (text: string) => user.type(await screen.findByLabelText("Git remote or shared folder"), text);
const shownKey = async () => (await screen.findByLabelText<HTMLInputElement>("Sync key")).value;
const followBanner = async () =>
  go((await screen.findByRole<HTMLAnchorElement>("link", { name: "Show the key" })).hash.slice(1));
const openOn = (status: Partial<SyncStatus> = {}) =>
  open(ROUTE, ({ sync }) => Object.assign(sync, { state: "ok", target: REMOTE }, status));

test("sync starts once, with choices that outlast a visit elsewhere", async () => {
  const engine = open(ROUTE);
  await typeTarget("Dropbox");
  await screen.findByText(/Give a git URL/);
  expect(await button("Start sync")).toHaveProperty("disabled", true);
  await user.clear(screen.getByLabelText("Git remote or shared folder"));
  await typeTarget("~/Dropbox");
  await user.selectOptions(screen.getByLabelText("Projects to sync"), "chosen");
  await user.click(screen.getByRole("checkbox", { name: BLOG.name }));
  await user.click(screen.getByLabelText("Send whole conversations too"));
  go("/inbox");
  go(ROUTE);
  await user.dblClick(await button("Start sync"));
  await screen.findByText("Sync is on");
  expect(engine.sent("sync.start").map(({ params }) => params)).toEqual([
    { target: "/home/me/Dropbox", key: null, projects: [BLOG.id], conversations: true },
  ]);
  expect(await faults()).toEqual([]);
});

test("a new key stays until it is confirmed as kept, and is stored nowhere", async () => {
  const engine = open(ROUTE);
  await typeTarget(`${REMOTE}{Enter}`);
  await screen.findByText("Sync is on");
  expect(document.activeElement).toBe(screen.getByLabelText("Sync key"));
  await click("Copy key");
  await screen.findByText("Copied.");
  expect(await navigator.clipboard.readText()).toBe(SYNC_KEY);
  await refresh();
  setLink({ state: "connecting" });
  setLink({ state: "connected", update: engine.update });
  go("/inbox");
  await followBanner();
  expect(await shownKey()).toBe(SYNC_KEY);
  expect(JSON.stringify([localStorage, sessionStorage, useDrafts.getState(), location.href])).not.toContain(SYNC_KEY);

  expect(await button("Hide the key for good")).toHaveProperty("disabled", true);
  await user.click(screen.getByLabelText("I have kept the key somewhere safe"));
  await click("Hide the key for good");
  expect(screen.queryByLabelText("Sync key")).toBeNull();
  expect(document.activeElement).not.toBe(document.body);
});

test("a key that comes while another screen is open is not lost", async () => {
  let finish: (started: SyncStarted) => void = () => undefined;
  const engine = open(ROUTE);
  const answer = engine.answer.bind(engine);
  engine.answer = (call) =>
    call.method === "sync.start" ? new Promise((resolve) => (finish = resolve)) : answer(call);
  await typeTarget(`${REMOTE}{Enter}`);
  engine.sync.state = "ok";
  await refresh();
  expect(await button("Syncing…")).toHaveProperty("disabled", true);
  go("/inbox");
  act(() => finish({ ...engine.sync, key: SYNC_KEY }));
  await followBanner();
  expect(await shownKey()).toBe(SYNC_KEY);
});

test("a key that cannot be copied is selected", async () => {
  open(ROUTE);
  await typeTarget(`${REMOTE}{Enter}`);
  vi.spyOn(navigator.clipboard, "writeText").mockRejectedValueOnce(new Error("Not allowed"));
  await click("Copy key");
  await screen.findByText(/could not be copied/);
  expect(document.activeElement).toMatchObject({ selectionStart: 0, selectionEnd: SYNC_KEY.length });
});

test("joining with a wrong key says so and keeps what was typed", async () => {
  open(ROUTE);
  await typeTarget(REMOTE);
  await user.selectOptions(screen.getByLabelText("This machine"), "join");
  await user.type(screen.getByLabelText("Key"), SYNC_KEY.slice(0, -1));
  await click("Join sync");
  await screen.findByText(/the key is not the one/);
  await user.type(screen.getByLabelText("Key"), `${SYNC_KEY.slice(-1)}{Enter}`);
  await screen.findByText("Sync is on");
  expect(screen.queryByLabelText("Sync key")).toBeNull();
});

test("a failed round shows its cause as text, and a missing key can be entered", async () => {
  const engine = openOn({ state: "no_key", problem: "<b>no key</b>", remarks: ["A file is half copied."], unsent: 3 });
  await screen.findByText(/nothing is lost: <b>no key<\/b>/);
  screen.getByText("A file is half copied.");
  screen.getByText("3 changes");
  await click("Enter the key");
  await user.type(screen.getByLabelText("Key"), `${SYNC_KEY}{Enter}`);
  await screen.findByText("Sync is on");
  expect(engine.sent("sync.start")).toMatchObject([{ params: { target: REMOTE, key: SYNC_KEY } }]);
  await user.dblClick(await button("Sync now"));
  await screen.findByText(/3 sent, 0 received/);
  expect(engine.sent("sync.now")).toHaveLength(1);
});

test("each choice changes only what it names", async () => {
  const engine = openOn({ elsewhere: [{ id: "e1", name: "notes" }] });
  for (const name of [`Sync ${SHOP.name}`, `Sync ${SHOP.name}`, "Sync new projects", "Sync whole conversations"]) {
    const toggle = await screen.findByRole("switch", { name });
    const before = toggle.getAttribute("aria-checked");
    await user.dblClick(toggle);
    await waitFor(() => expect(toggle.getAttribute("aria-checked")).not.toBe(before));
  }
  await click("Match notes with a project here");
  await user.selectOptions(screen.getByLabelText("Project on this machine"), BLOG.id);
  await click("Match projects");
  expect(engine.sent("sync.choose").map(({ params }) => params)).toEqual([
    { add: SHOP.id },
    { remove: SHOP.id },
    { new_projects: true },
    { conversations: true },
    { add: BLOG.id, same_as: "e1" },
  ]);
});

test("leaving asks first, and tells what was never sent", async () => {
  const engine = openOn({ unsent: 2 });
  await click("Leave sync");
  await screen.findByText(/Your memory stays, here and in the target/);
  expect(engine.sent("sync.leave")).toEqual([]);
  await user.dblClick(await button("Leave and forget the key"));
  await screen.findByText(/with 2 changes never sent/);
  await button("Start sync");
  expect(engine.sent("sync.leave")).toHaveLength(1);
});
