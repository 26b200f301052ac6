"""The real window on the real engine. A held command is only data; one given to `run` deletes the test's own files."""

import json
import tarfile

import pytest

from support.files import write
from support.session import Session, bash, call, row
from support.trees import files_of
from support.waiting import eventually
from support.webdriver import CONTROL, ENTER, ESCAPE, Window

pytestmark = pytest.mark.window

MARKUP = '<img src="x" onerror="document.title = 1"> and <b>bold</b>'
# In the page, because a round trip through the driver might take longer than the pause that it tests.
PRESS_ON_SIGHT = """
const watcher = new MutationObserver(() => {
  const approve = document.querySelector("[aria-keyshortcuts=A]");
  if (!approve) return;
  watcher.disconnect();
  approve.click();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", code: "KeyA", bubbles: true }));
  window.pressed = true;
});
watcher.observe(document.body, { childList: true, subtree: true });
"""
CALL = """
const [method, params, project] = arguments;
window.called = null;
__TAURI_INTERNALS__.invoke("call", { method, params, project }).then(
  (reply) => (window.called = { reply }), (error) => (window.called = { error }));
"""
CHOOSE = """
const [name, value] = arguments;
const select = [...document.querySelectorAll("select")].find((it) =>
  (it.getAttribute("aria-label") ?? it.labels[0].textContent) === name);
if (!select) return false;
select.value = value;
return select.dispatchEvent(new Event("change", { bubbles: true }));
"""


@pytest.fixture
def window(box, desktop):
    box.env |= desktop.env
    box.configure({"guard.waitSeconds": 600})
    Session(box).start()
    opened = Window(box)
    eventually(lambda: box.json("engine", "wait")["reviewers"], "the app to connect")
    return opened


def hold(box, what="rm -rf notes"):
    waiting = len(box.approvals())
    held = Session(box, attended=False).hold(what)
    eventually(lambda: len(box.approvals()) > waiting, "the request")
    return held


def answer_by_key(window, key):
    window.control("Approve")
    window.press(key)


def texts(box, *args):
    return [memory["text"] for memory in box.memories(*args)]


def open_memory(box, window, text):
    box.cli("memory", "add", text)
    window.click("Memory")
    window.click(text)


def choose(window, name, value):
    """A native list opens outside the page, where the driver cannot click."""
    eventually(lambda: window.script(CHOOSE, name, value), f"the list {name!r}")


def ask_engine(box, window, method, **params):
    window.script(CALL, method, params, box.json("status")["project"]["id"])
    called = eventually(lambda: window.script("return window.called"), method)
    assert "error" not in called, called["error"]
    return called["reply"]


def add_ticket(box, window, title="Greet the harbour"):
    """A ticket that is done, and whose check passes once the file `greeting` says ahoy."""
    plan = ask_engine(box, window, "documents.new", kind="plan", title="Greetings")["id"]
    for status in ("approved", "in-progress"):
        ask_engine(box, window, "documents.move", id=plan, status=status, author="person")
    write(box.project / "greeting", f"{MARKUP}\n")
    check = {"command": "cat greeting", "prediction": "It greets like a sailor", "expect": "ahoy"}
    fields = {"title": title, "intent": MARKUP, "plan": plan, "criteria": ["It greets"], "checks": [check]}
    ticket = ask_engine(box, window, "documents.new", kind="ticket", **fields)["id"]
    for status in ("in-progress", "done"):
        ask_engine(box, window, "documents.move", id=ticket, status=status, author="person")
    return ticket


def setting(box, key):
    return box.cli("config", "get", key).strip().strip('"')


def test_first_run_makes_way_for_a_request_that_a_click_approves(box, window):
    window.wait_for("Welcome aboard")
    held = hold(box)
    for shown in ("rm -rf notes", "notes/ideas.md", "Reversibility", "Past answers", "Goes back to Claude Code in"):
        window.wait_for(shown)
    window.click("Approve")
    assert held.answer().decision == "allow"
    assert box.receipts()[0]["decision"]["via"] == "window"
    window.click("Skip for now")
    window.wait_for("Nothing is waiting")


def test_the_demo_is_answered_in_the_inbox(box, window):
    window.click("Try the demo")
    window.click("Deny")
    window.wait_for("The demo is over")
    assert box.approvals() == []


def test_keys_approve_and_deny_requests_of_several_sessions_in_turn(box, window):
    first, second, third = hold(box), hold(box, "rm -rf data"), hold(box, "rm -rf renders")
    window.wait_for("3 requests waiting")
    answer_by_key(window, "a")
    assert first.answer().decision == "allow"
    window.wait_for("data/app.db")
    answer_by_key(window, "d")
    assert second.answer().decision == "deny"
    window.wait_for("renders/a.png")
    answer_by_key(window, "r")
    window.fill("Reason", "a day was spent on these")
    window.press(ENTER)
    denied = third.answer()
    assert (denied.decision, "a day was spent on these" in denied.reason) == ("deny", True)


def test_an_edited_call_is_approved_as_edited(box, window):
    held = hold(box)
    answer_by_key(window, "e")
    window.fill("Command", "rm -rf dist")
    window.press(CONTROL, ENTER)
    edited = held.answer()
    assert (edited.decision, edited.updated_input) == ("allow", {"command": "rm -rf dist"})


def test_always_allow_shows_its_scope_first_and_can_be_revoked(box, window):
    held = hold(box, "git reset --hard")
    scope = box.pending()["always"]["description"]
    answer_by_key(window, "w")
    window.wait_for(scope)
    assert box.json("approvals", "grants")["grants"] == []
    window.click("Approve and always allow")
    assert held.answer().decision == "allow"
    assert Session(box).check("git reset --hard").decision == "none"
    window.command("Standing orders")
    window.click(f"Revoke: {scope}")
    window.click("Revoke")
    window.wait_until_gone(scope)
    assert box.json("approvals", "grants")["grants"] == []


def test_a_request_that_arrives_under_the_cursor_does_not_take_the_click(box, window):
    hold(box)
    window.mouse_down_on("Approve")
    box.cli("approvals", "deny", box.pending()["id"])
    window.wait_until_gone("rm -rf notes")
    arrival = hold(box, "rm -rf data")
    window.wait_for("data/app.db")
    window.mouse_up()
    window.click("Deny")
    assert arrival.answer().decision == "deny"


def test_a_request_ignores_a_click_and_a_key_as_it_appears(box, window):
    window.script(PRESS_ON_SIGHT)
    held = hold(box)
    window.click("Deny")
    assert (window.script("return window.pressed"), held.answer().decision) == (True, "deny")


def test_a_request_that_is_answered_elsewhere_does_not_hand_its_keys_to_the_next(box, window):
    hold(box)
    first = box.pending()["id"]
    window.wait_for("notes/ideas.md")
    second = hold(box, "rm -rf data")
    box.cli("approvals", "deny", first)
    window.wait_for("no longer waiting")
    window.press("a")
    window.click("Show the next")
    window.click("Deny")
    assert second.answer().decision == "deny"


def test_an_answer_to_an_attended_session_shows_as_sent_until_the_call_runs(box, window):
    session, tool_call = Session(box), bash("rm -rf notes")
    session.check(tool_call)
    dialog = session.open_dialog(tool_call)
    window.click("Approve")
    assert dialog.answer().decision == "allow"
    window.wait_for("Your approval was sent")
    session.finish(tool_call)
    window.wait_until_gone("rm -rf notes")


def test_invisible_characters_in_a_command_are_named(box, window):
    hold(box, "rm -rf notes # \u202esgol\u200b")
    window.wait_for("# U+202EsgolU+200B")
    assert not {"\u202e", "\u200b"} & set(window.text())


def test_an_edit_is_shown_as_a_diff(box, window):
    session = Session(box, attended=False)
    session.start()
    box.cli("check", "--session", session.id)
    path = str(box.project / "README.md")
    session.hold(call("Edit", file_path=path, old_string="same\nbefore", new_string="same\nafter"))
    eventually(lambda: window.count("ins"), "the diff")
    lines = window.script("return [...document.querySelectorAll('del, ins')].map((it) => it.localName + it.innerText)")
    assert lines == ["delbefore", "insafter"]


def test_a_write_is_shown_against_what_the_file_holds(box, window):
    before = "".join(f"line {number}\n" for number in range(30))
    path = write(box.project / "README.md", before)
    session = Session(box, attended=False)
    session.start()
    box.cli("check", "--session", session.id)
    session.hold(call("Write", file_path=str(path), content=before.replace("line 20", "changed")))
    window.wait_for("17 unchanged lines")
    lines = window.script("return [...document.querySelectorAll('del, ins')].map((it) => it.localName + it.innerText)")
    assert lines == ["delline 20", "inschanged"]


def test_editing_a_memory_changes_the_next_recall(box, window):
    def recall():
        box.settle()
        return Session(box).prompt("Which port does the staging database listen on?").context

    open_memory(box, window, "The staging database listens on port 5433.")
    assert "5433" in recall()
    window.click("Edit")
    window.fill("Text", "The staging database listens on port 6544.")
    window.click("Save memory")
    window.wait_for("Versions")
    told = recall()
    assert ("6544" in told, "5433" in told) == (True, False)


def test_a_memory_is_added_pinned_forgotten_and_restored(box, window):
    text = "Releases are cut on Tuesdays."
    window.command("Add a memory")
    window.fill("Text", text)
    window.click("Save memory")
    window.click("Pin")
    window.control("Unpin")
    assert [(it["text"], it["pinned"]) for it in box.memories()] == [(text, True)]
    window.click("Forget")
    window.control("Restore")
    assert (texts(box), texts(box, "--forgotten")) == ([], [text])
    window.click("Restore")
    window.control("Forget")
    assert texts(box) == [text]


def test_marked_memories_are_merged(box, window):
    for text in ("Invoices are rounded to whole cents.", "The mobile client is written in Kotlin."):
        open_memory(box, window, text)
        window.click("Merge or relate")
    window.click("Merge")
    window.fill("Merged text", "The Kotlin client rounds invoices to cents.")
    window.click("Merge memories")
    window.wait_for("1 memory")
    assert texts(box) == ["The Kotlin client rounds invoices to cents."]


def test_markup_in_a_memory_stays_text(box, window):
    open_memory(box, window, MARKUP)
    window.wait_for("Importance")
    assert window.text().count(MARKUP) == 2
    box.cli("memory", "set-overview", "-", stdin=f"{MARKUP} ![a](https://example.com/a.png)")
    assert window.count("main img, main b") == 0
    window.click("Logbook")
    window.wait_for(f"{MARKUP} ![a]")
    assert (window.count("main img, main b"), window.script("return document.title")) == (0, "Taffrail")


def test_a_long_list_is_paged_and_draws_only_what_is_in_view(box, window):
    box.configure({"memory.embedder": "none"})
    batch = box.home / "batch.json"
    builds = [{"type": "episodic", "content": f"Build {number} took {number * 7} s."} for number in range(350)]
    for start in range(0, len(builds), 50):
        batch.write_text(json.dumps(builds[start : start + 50]))
        box.cli("memory", "add-batch", batch)
    window.click("Memory")
    window.wait_for("350 memories")
    window.script("document.querySelector('[role=listbox]').scrollTop = 1e9")
    window.wait_for(texts(box)[-1])
    assert window.count("[role=option]") < 50


def test_a_preset_is_replayed_before_it_changes_a_decision(box, window):
    def decision():
        session = Session(box)
        session.prompt("Discard all my uncommitted changes with git reset --hard.")
        return session.check("git reset --hard").decision

    assert decision() == "none"
    window.click("Rules")
    window.click("Strict")
    window.wait_for("Would have asked 1 more time")
    window.click("Show the list")
    window.wait_for("git reset --hard")
    assert box.json("status")["preset"] == "conservative"
    window.click("Save changes")
    window.wait_until_gone("Save changes")
    assert decision() == "ask"


def test_a_rule_changes_what_the_simulator_says(box, window):
    window.click("Rules")
    window.click("Your rules")
    window.fill("Command", "make ship")
    window.click("Simulate")
    window.wait_for("No objection")
    window.click("Add rule")
    window.fill("Condition", "args.command.includes('ship')")
    window.click("Replay rule")
    window.click("Save changes")
    window.wait_for("Asks you")
    assert box.receipts() == []


def test_a_deletion_is_previewed_and_undone(box, window):
    before = files_of(box.project)
    Session(box).run("rm -rf notes")
    window.click("Activity")
    window.click("rm -rf notes")
    window.wait_for("What it changed")
    window.click("Undo this call")
    window.control("Diff of notes/ideas.md")
    assert "Restore" in window.text()
    assert not (box.project / "notes").exists()
    window.click("Undo")
    window.wait_for("Undone:")
    assert files_of(box.project) == before


def test_receipts_are_exported(box, window):
    Session(box).check("git status")
    window.command("Export receipts")
    window.click("Save file")
    window.wait_for("Saved 1 receipt")
    (exported,) = box.home.glob("**/taffrail*.json")
    assert "git status" in exported.read_text()


def test_a_setting_is_saved_and_a_bad_one_is_refused(box, window):
    window.go("/settings?tab=general")
    window.fill("Trust mode lasts", f"99999{ENTER}")
    window.wait_for("Not saved")
    window.fill("Trust mode lasts", f"15{ENTER}")
    eventually(lambda: setting(box, "guard.trustMinutes") == "15", "the setting")
    window.wait_until_gone("Not saved")


def test_a_check_up_finds_what_doctor_finds(box, window):
    write(box.data / "spool/1.failed", "{}")
    (trouble,) = (it for it in json.loads(box.attempt("doctor", "--json").stdout)["checks"] if it["name"] == "stores")
    window.go("/settings")
    window.click("Check now")
    for shown in ("Trouble", trouble["detail"], trouble["remedy"]):
        window.wait_for(shown)
    assert window.accessibility_faults() == []


def test_health_claims_no_search_by_meaning_without_an_embedder(box, window):
    window.go("/settings")
    window.wait_for("Search works by meaning")
    box.configure({"memory.embedder": "none"})
    box.settle()
    window.wait_for("search uses words alone")


def test_a_session_is_picked_for_its_own_timeline(box, window):
    first, second = Session(box), Session(box)
    for session, prompt, command in ((first, MARKUP, "git status"), (second, "Look at the log", "git log")):
        session.start()
        session.exchange(prompt, "I will.")
        session.check(command)
    box.settle()
    window.command("Sessions")
    window.wait_for(MARKUP[:30])
    assert window.count("main img, main b") == 0
    window.click("Look at the log")
    window.wait_for("git log")
    assert "git status" not in window.text()


def test_a_session_is_stopped_and_released(box, window):
    stopped, other = Session(box), Session(box)
    for session in (stopped, other):
        session.start()
    window.command("Sessions")
    window.click(f"Stop session {stopped.id[:8]}")
    window.wait_for("Stopped until your next prompt")
    assert (stopped.check("touch a").decision, other.check("touch a").decision) == ("deny", "none")
    window.click(f"Release session {stopped.id[:8]}")
    window.wait_until_gone("Stopped until your next prompt")
    assert stopped.check("touch a").decision == "none"


def test_the_emergency_stop_shows_a_banner_and_leaves_a_receipt(box, window):
    session = Session(box)
    session.start()
    window.command("Emergency stop")
    window.wait_for("can change nothing")
    assert session.check("touch a").decision == "deny"
    window.click("Activity")
    window.click("touch a")
    window.wait_for("Held by the emergency stop")
    window.click("Release")
    window.wait_until_gone("can change nothing")
    assert session.check("touch a").decision == "none"


def test_a_conduct_guard_is_switched_off(box, window):
    edit = "echo x >> .taffrail/discussion/D001-a.md"
    assert Session(box).check(edit).decision == "deny"
    window.command("Conduct guards")
    choose(window, "Documents", "off")
    eventually(lambda: setting(box, "coach.guards.docs") == "off", "the setting")
    assert Session(box).check(edit).decision != "deny"


def test_a_document_is_added_noted_and_moved_and_its_markup_stays_text(box, window):
    window.click("Work")
    window.wait_for("No documents yet")
    window.click("Add document")
    window.fill("Title", MARKUP)
    window.click("Save document")
    window.click("Add a note")
    window.fill("Note", f"Seen {MARKUP}")
    window.click("Add to the log")
    window.wait_for(f"Seen {MARKUP}")
    window.click("Abandon")
    window.fill("Reason (optional)", "Nobody needs it")
    window.click("Abandon")
    window.wait_until_gone("Move D001")
    window.wait_for("Nobody needs it")
    document = ask_engine(box, window, "documents.get", id="D001")
    assert (document["title"], document["status"]) == (MARKUP, "abandoned")
    assert window.text().count(MARKUP) >= 3
    assert (window.count("main img, main b"), window.script("return document.title")) == (0, "Taffrail")


def test_a_ticket_shows_its_checks_and_is_verified_only_from_a_terminal(box, window):
    ticket = add_ticket(box, window)
    window.click("Work")
    window.click("Greet the harbour")
    for shown in (f"taffrail doc set {ticket} verified", "It greets like a sailor", "Not run"):
        window.wait_for(shown)
    box.refusal("doc", "set", ticket, "verified")
    window.wait_for("1 check failed")
    window.wait_for(ask_engine(box, window, "documents.get", id=ticket)["results"][0]["gap"])
    assert window.script("return document.querySelector('.check details pre').innerText") == MARKUP
    write(box.project / "greeting", "ahoy\n")
    box.cli("doc", "set", ticket, "verified")
    window.wait_for("1 of 1 passed")
    window.wait_until_gone("To verify it")
    window.click("Activity")
    window.click("with a failing check")
    window.wait_for("Refused by a conduct guard")


def test_a_run_shows_its_phase_and_is_stopped(box, window):
    run = ask_engine(box, window, "runs.start", kind="regressing", goal="Make the tests quick", cycles=3)
    window.click("Work")
    window.wait_for("cycle 1 of 3")
    assert window.script("return document.querySelector('[aria-current=step]').innerText").lower() == run["phase"]
    window.click("Stop the run")
    window.wait_for("Stop this run?")
    window.click("Stop the run")
    window.wait_until_gone("Stop the run")
    assert ask_engine(box, window, "work.get")["run"]["ended"] == "stopped"


def test_a_key_is_stored_and_not_shown_again(box, window):
    key = "made-up-key-for-the-window"
    window.go("/settings?tab=models")
    choose(window, "Provider", "anthropic")
    window.fill("Provider’s key", key + ENTER)
    window.wait_for("Stored in")
    assert window.script("return document.querySelector('[type=password]').value") == ""
    assert key not in window.text() + (box.data / "config.json").read_text()


def test_first_run_offers_past_conversations(box, window):
    past = Session(box)
    past.record(row(past.id, "user", "We decided to moor the ketch at berth 12."), row(past.id, "assistant", "Noted."))
    window.click("Memory")
    window.command("First run")
    window.click("Remember them")
    window.wait_for("Up to date: 1 transcript")
    box.settle()
    assert any("berth 12" in text for text in box.search("ketch", "--deep"))


def test_memory_is_exported_then_previewed_and_imported_elsewhere(box, window):
    text = "Releases are cut on Tuesdays."
    box.cli("memory", "add", text)
    window.command("Import, export and backup")
    window.click("Export")
    window.wait_for("Saved as")
    (exported,) = box.home.glob("**/taffrail-memory-*.jsonl")
    box.new_project("second")
    Session(box).start()
    window.click("Project: project")
    window.click("second")
    window.wait_for("The memory of second")
    window.fill("Path to import", f"{exported}{ENTER}")
    window.wait_for("Would add 1 memory")
    assert texts(box) == []
    window.click("Import")
    window.wait_for("Added 1 memory")
    assert texts(box) == [text]


def test_a_foreign_file_cannot_be_imported(box, window):
    window.command("Import, export and backup")
    window.fill("Path to import", f"{box.project / 'README.md'}{ENTER}")
    eventually(lambda: window.count("[role=dialog] [role=alert]"), "the cause")
    assert window.count("[role=dialog] [type=submit]:disabled") == 1


def test_a_backup_is_saved(box, window):
    window.command("Import, export and backup")
    window.click("Back up everything")
    window.wait_for("Saved 1 project")
    (backup,) = box.home.glob("**/taffrail-backup-*.tar")
    assert tarfile.is_tarfile(backup)


def test_a_memory_is_shared_with_the_team_and_taken_back(box, window):
    def is_in_repository():
        return any(text in file.read_text() for file in box.project.glob(".taffrail/**/*.md"))

    text = "Releases are cut on Tuesdays."
    open_memory(box, window, text)
    window.click("Share with the team")
    window.control("Stop sharing")
    assert is_in_repository()
    window.click("Stop sharing")
    window.control("Share with the team")
    assert not is_in_repository()


def test_the_switcher_shows_another_project(box, window):
    open_memory(box, window, "The first project uses tabs.")
    box.new_project("second")
    box.cli("memory", "add", "The second project uses spaces.")
    window.click("Project: project")
    window.click("second")
    window.wait_for("uses spaces")
    assert "uses tabs" not in window.text()


def test_the_window_comes_back_after_the_engine_stops_or_dies(box, window):
    box.cli("engine", "stop")
    window.wait_for("The engine is stopped")
    assert window.accessibility_faults() == []
    window.click("Start the engine")
    window.wait_for("Welcome aboard")
    box.kill_engine()
    eventually(lambda: box.json("engine", "wait")["reviewers"], "the app to reconnect")
    held = hold(box)
    window.click("Approve")
    assert held.answer().decision == "allow"


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_screen_passes_axe(box, window, theme):
    faults = {}

    def check(expected):
        window.wait_for(expected)
        window.wait_until_loaded()
        faults[expected] = window.accessibility_faults()

    def visit(route, expected):
        window.go(route)
        check(expected)

    window.command(f"Use the {theme} theme")
    assert window.script("return document.documentElement.dataset.theme") == theme
    check("Welcome aboard")
    window.click("Skip for now")
    check("Nothing is waiting")
    visit("/memory", "No memories yet")
    visit("/work", "No documents yet")
    visit("/undo?tab=versions", "Find an earlier version")

    for text in ("Invoices are rounded to whole cents.", "The mobile client is written in Kotlin."):
        box.cli("memory", "add", text, "--tag", "billing")
    first, second = (memory["id"] for memory in box.memories())
    box.cli("memory", "relate", first, second, "depends_on")
    box.cli("orders", "add", "Never push to main")
    receipt = Session(box).run("rm -rf renders")
    hold(box)

    visit("/inbox", "Reversibility")
    for key, title in (("x", "Why you are asked"), ("e", "Edit the call"), ("r", "Deny with a reason")):
        answer_by_key(window, key)
        check(title)
        window.press(ESCAPE)
        window.wait_until_gone(title)
    visit("/memory?q=invoices", "whole cents")
    window.click("whole cents")
    check("Why it ranks")
    visit("/memory?tab=logbook", "Edit overview")
    visit("/memory?tab=graph", "depends on")
    visit("/memory?add", "Add a memory")
    visit(f"/activity?id={receipt['id']}", "Undo this call")
    visit("/activity?undo=latest", "Undo a call")
    window.click("Diff of renders/a.png")
    check("the only copy of renders/a.png")
    visit("/undo", "Go back to before this")
    visit("/undo?tab=versions&path=renders/a.png", "1 earlier version")
    window.click("Save a copy")
    check("Absolute path of the copy")
    visit("/undo?tab=protection", "Skip checkpoints in this folder")
    visit("/activity?tab=charts", "Calls checked")
    ticket = add_ticket(box, window)
    box.refusal("doc", "set", ticket, "verified")
    ask_engine(box, window, "runs.start", kind="light", goal="Make the tests quick")
    visit(f"/work?id={ticket}", "1 check failed")
    visit("/work?add", "Add a document")
    visit("/rules", "Thresholds")
    visit("/rules?tab=conduct", "Stop keywords")
    visit("/rules?tab=own", "Add rule")
    visit("/rules?tab=orders", "Covers")
    visit("/settings", "Last capture")
    visit("/settings?tab=general", "Start at login")
    visit("/settings?tab=memory", "Retention")
    box.configure({"llm.provider": "anthropic"})
    visit("/settings?tab=models", "Provider’s key")
    visit("/settings?tab=data", "Back up everything")
    window.command("Emergency stop")
    visit("/activity?tab=sessions", "Stopped until your next prompt")
    window.press(CONTROL, "k")
    check("Go to")
    assert {screen: found for screen, found in faults.items() if found} == {}
