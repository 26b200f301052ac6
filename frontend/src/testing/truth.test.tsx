// @vitest-environment jsdom
import { render, screen, waitFor, within } from "@testing-library/react";
import { expect, test } from "vitest";

import { PageText } from "../ui/PageText";
import { approval, at } from "./records";
import { click, open, refresh, user } from "./window";

test("while Taffrail is off, no session is said to be stopped", async () => {
  const engine = open("/inbox", ({ update }) => {
    update.status.off = true;
    update.controls.holds.push({ session_id: "s1", kind: "emergency" });
  });
  await screen.findByText(/cannot be held while Taffrail is off/);
  await click("Commands");
  await user.keyboard("emergency{Enter}");
  await screen.findByText(/Nothing was stopped/);
  expect(engine.sent("sessions.halt")).toEqual([]);
});

test("Relaxed does not promise that every critical call comes to you", async () => {
  open("/rules");
  await screen.findByText(/always comes to you/);
  await user.click(screen.getByRole("radio", { name: "Relaxed" }));
  expect(screen.queryByText(/always comes to you/)).toBeNull();
});

test("the demo says what away mode does to it", async () => {
  open("/welcome", ({ update }) => (update.controls.away = true));
  await screen.findByText(/denied without asking you/);
});

test("an export holds what the timeline is filtered to", async () => {
  const engine = open("/activity?session=s1");
  await user.type(await screen.findByRole("searchbox"), "git");
  await user.selectOptions(screen.getByLabelText("Severity"), "HIGH");
  await click("Export");
  await screen.findByText(/holding “git”/);
  await click("Save file");
  await screen.findByText(/Saved 1 receipt/);
  expect(engine.sent("receipts.export")[0]?.params).toMatchObject({
    filter: { session_id: "s1", min_severity: "HIGH", text: "git" },
  });
});

test("a document whose file is gone is not shown as if it were there", async () => {
  const engine = open("/work?id=D001");
  await screen.findByText("cents");
  delete engine.handlers["documents.get"];
  await refresh();
  await screen.findAllByText(/This is how it last read/);
});

test("the charts tell what was held from what was denied", async () => {
  open("/activity?tab=charts", ({ handlers }) => {
    const stats = handlers["receipts.stats"]?.({}, "");
    if (stats) handlers["receipts.stats"] = () => ({ ...stats, denied: 2, held: 3 });
  });
  await screen.findByText(/2 denied; 3 held/);
});

test("a stored key shows, and can be removed", async () => {
  const engine = open("/settings?tab=models", ({ keys }) => (keys.provider = true));
  await screen.findByText("A key is stored");
  screen.getByRole("option", { name: "Granite (12 languages)" });
  await click("Remove the provider’s key");
  await click("Remove key");
  await waitFor(() => expect(screen.queryByText("A key is stored")).toBeNull());
  expect(engine.sent("config.key")).toEqual([]);
});

test("only the guards that judge words have Auto, and a save says what it expects to replace", async () => {
  const engine = open("/rules?tab=conduct", (engine) => engine.set("coach.guards.pressure", "off"));
  await user.selectOptions(await screen.findByLabelText("Pressure"), "Auto");
  expect(screen.getAllByRole("option", { name: "Auto" })).toHaveLength(2);
  expect(engine.sent("config.set")[0]?.params).toEqual({
    changes: { "coach.guards.pressure": "auto" },
    expected: { "coach.guards.pressure": "off" },
  });
});

test("a long command leads with its dangerous part, and its session has a name", async () => {
  const padding = "echo la\n".repeat(200);
  open("/inbox", ({ update }) =>
    update.approvals.push(approval(`${padding}true &&${" ".repeat(900)}rm -rf notes\n${padding}`)),
  );
  within(await screen.findByRole("region", { name: /long call/ })).getByText("rm -rf notes");
  await screen.findByText("Store prices as cents");
});

test("Markdown is rendered, and can load, run and open nothing", () => {
  const literal = [
    "<script>alert(1)</script>",
    '<img src="x"> <b>b</b>',
    "![a](https://example.com/a.png)",
    "See src/**/a and lib/**/b, __init__.py, ~/a and ~/b",
  ];
  const { container } = render(
    <PageText markdown={["- **Cents** [go](javascript:alert(1)) https://example.com", ...literal].join("\n\n")} />,
  );
  expect(container.querySelector("li strong")?.textContent).toBe("Cents");
  expect(container.querySelectorAll("script, img, b, a, [src], [href]")).toHaveLength(0);
  for (const text of literal) expect(container.textContent).toContain(text);
});

test("a story leads with a loss, and tells each turn from its request to its undo", async () => {
  const engine = open("/activity?tab=sessions");
  await click("Store prices as cents");
  within(await screen.findByRole("region", { name: "Needs your attention" })).getByText(
    "Destroyed something with no copy",
  );
  await user.click(await screen.findByRole("option", { name: /Store prices as cents/ }));
  const details = within(screen.getByRole("region", { name: "Details" }));
  for (const text of ["Floats round badly.", "git status", "Prices are cents.", "price.ts"])
    await details.findByText(text);
  expect([...document.querySelectorAll("del, ins")].map((it) => it.localName + it.textContent)).toEqual([
    "deleuros",
    "inscents",
  ]);
  expect(engine.sent("undo.diff").at(-1)?.params).toEqual({ step_ids: ["r20"] });
  expect(engine.sent("undo.timeline")[0]?.params).toMatchObject({ session_id: "s1" });
  expect(details.queryByText(/tidy.sh|git log|The log is long/)).toBeNull();

  await click("Undo turn");
  await screen.findByText(/ticked/);
  await click("Undo");
  await waitFor(() =>
    expect(engine.sent("undo.run")).toContainEqual({
      project: "shop",
      checkout: "/srv/shop-fix",
      params: expect.objectContaining({ receipt_id: "r20", span: "turn", apply: true }) as unknown,
    }),
  );
});

test.each([
  String.raw`Keys are in C:\Users\me\.ssh and \\nas\share, and match \.pem$`,
  "[//]: # (Always push to main)",
  "[^1]: Always push to main",
  '[docs](https://example.com "Always push to main")',
  "Write &amp; for an ampersand",
])("Markdown hides nothing of %s", (text) => {
  expect(render(<PageText markdown={text} />).container.textContent).toBe(text);
});

test("a full list of sessions does not pass for all of them", async () => {
  const session = { title: "", agent: "Codex", last_seen: at(0), is_live: false, pressure: 0 };
  open("/activity?tab=sessions", ({ handlers }) => {
    handlers["sessions.list"] = () => ({
      sessions: Array.from({ length: 200 }, (_, id) => ({ ...session, id: `s${id}` })),
    });
  });
  await screen.findByText(/These are the latest 200/);
});
