"""Projects, erasing and the guard's settings in the real window. A held command is only data."""

import json
import shutil

import pytest

from support.faults import without_models
from support.files import files_holding, write
from support.session import Session
from support.waiting import eventually
from support.webdriver import CONTROL, ENTER, Window

pytestmark = pytest.mark.window

FACT, OTHER_FACT = "Prices are stored as integer cents.", "Deploys happen on Tuesdays."
MARKUP = "<b>Web</b> shop"
DIALOG = "return document.querySelector('[role=dialog]')?.innerText ?? ''"
TICKED = "return [...document.querySelectorAll('[type=checkbox]:checked')].map((it) => it.labels[0].textContent)"
# The label of a checkbox or a switch, which a click toggles.
LABEL = """
const label = [...document.querySelectorAll("label")].find((it) => it.textContent === arguments[0]);
label?.click();
return Boolean(label);
"""
# A native list opens outside the page, where the driver cannot click.
CHOOSE = """
const select = document.querySelector("[role=dialog] select");
if (!select) return false;
select.value = arguments[0];
return select.dispatchEvent(new Event("change", { bubbles: true }));
"""


@pytest.fixture
def window(box, desktop):
    box.env |= desktop.env
    without_models(box).configure({"guard.waitSeconds": 600})
    Session(box).start()
    box.settle()
    return Window(box)


def toggle(window, name):
    eventually(lambda: window.script(LABEL, name), f"the label {name!r}")


def choose(window, value):
    eventually(lambda: window.script(CHOOSE, value), "the dialog's list")


def dialog_says(window, *texts):
    for text in texts:
        eventually(lambda text=text: text in window.script(DIALOG), f"{text!r} in the dialog")


def can_submit(window):
    return window.count("[role=dialog] [type=submit]:enabled") == 1


def save(window):
    window.click("Save changes")
    window.wait_until_gone("Save changes")


def texts(box, *args):
    return sorted(memory["text"] for memory in box.memories(*args))


def projects(box):
    return box.json("projects", "list")["projects"]


def settings(box):
    return json.loads((box.data / "config.json").read_text())


def add_project(box, name):
    box.new_project(name)
    box.cli("memory", "add", OTHER_FACT)
    return box.json("status")["project"]["id"]


def test_a_project_is_listed_and_renamed_and_its_name_stays_text(box, window):
    box.cli("memory", "add", FACT)
    box.cli("orders", "add", "don't edit migrations")
    window.command("Projects")
    for shown in ("1 memory, 1 standing order", str(box.project), "Remotes", "Last used"):
        window.wait_for(shown)
    assert window.accessibility_faults() == []
    window.click("Rename project")
    window.fill("Name", "x" * 101 + ENTER)
    dialog_says(window, "1 to 100 characters")
    window.fill("Name", MARKUP + ENTER)
    window.control(f"Project: {MARKUP}")
    assert ([it["name"] for it in projects(box)], window.count("b")) == ([MARKUP], 0)


def test_a_folder_is_linked(box, window):
    box.cli("memory", "add", FACT)
    folder = box.new_project("unrelated")
    window.go("/settings?tab=projects")
    window.click("Link a folder to project")
    window.fill("Absolute path of the folder", "unrelated")
    assert not can_submit(window)
    window.fill("Absolute path of the folder", f"{box.home / 'nowhere'}{ENTER}")
    dialog_says(window, "is not a folder")
    window.fill("Absolute path of the folder", f"{folder}{ENTER}")
    window.wait_for(str(folder))
    assert texts(box) == [FACT]


def test_the_selected_project_is_merged_and_the_window_follows_it(box, window):
    box.cli("memory", "add", FACT)
    window.click("Memory")
    window.wait_for(FACT)
    heir, heir_folder = add_project(box, "second"), box.project
    add_project(box, "third")
    window.go("/settings?tab=projects")
    window.click("Merge project")
    dialog_says(window, "What moves: 1 memory", "cannot be undone")
    assert not can_submit(window)
    choose(window, heir)
    dialog_says(window, str(heir_folder))
    assert window.accessibility_faults() == []
    window.click("Merge projects")
    window.control("Project: second")
    box.project = heir_folder
    assert texts(box) == sorted([FACT, OTHER_FACT])


def test_an_offer_is_explained_and_taken(box, window):
    box.cli("memory", "add", FACT)
    old, gone = box.json("status")["project"]["id"], box.project
    new = add_project(box, "second")
    box.cli("projects", "rename", "project")
    shutil.rmtree(gone)
    window.go("/settings?tab=projects")
    window.wait_for("Its folder is gone, and both have the same name.")
    window.click(f"Merge project ({old[:8]}) into project ({new[:8]})")
    window.click("Merge projects")
    window.wait_until_gone("These seem to be one project")
    assert [(it["id"], it["memories"]) for it in projects(box)] == [(new, 2)]


def test_a_removed_project_leaves_its_folder_and_the_selection_moves(box, window):
    box.cli("memory", "add", FACT)
    doomed, folder = box.json("status")["project"]["id"], box.project
    add_project(box, "second")
    window.go(f"/settings?tab=projects&project={doomed}")
    window.control("Project: project")
    window.click("Remove project")
    dialog_says(window, "What is erased: 1 memory, 0 standing orders", "Its folder is not touched")
    assert len(projects(box)) == 2
    window.click("Remove project")
    window.control("Project: second")
    assert [it["name"] for it in projects(box)] == ["second"]
    assert (files_holding(box.data, "integer cents"), (folder / "notes/ideas.md").exists()) == ([], True)


def test_a_memory_is_previewed_and_erased_alone(box, window):
    other = "Never squash merges on release branches, because the tags move."
    for text in (other, "Squash merges."):
        box.cli("memory", "add", text)
    (doomed,) = (it["id"] for it in box.memories() if it["text"] != other)
    window.go(f"/memory?id={doomed}")
    window.click("Forget")
    window.click("Erase for good")
    dialog_says(window, "Would erase 1 memory", "The memory: Squash merges.")
    assert texts(box, "--forgotten") == ["Squash merges."]
    window.click("Erase")
    window.wait_for("Erased for good")
    assert (texts(box), texts(box, "--forgotten")) == ([other], [])


def test_a_text_is_erased_only_as_it_was_previewed(box, window):
    box.cli("memory", "add", "Quillfeather hosts the <b>shop</b>.")
    box.cli("doc", "new", "plan", "Move the shop", "--intent", "Leave Quillfeather.")
    (document,) = files_holding(box.project, "Quillfeather")
    window.click("Memory")
    window.wait_for("Quillfeather hosts")
    box.new_project("second")
    box.cli("memory", "add", "Quillfeather is a customer.")
    window.click("Erase a text…")
    window.fill("Text to erase", f"q{ENTER}")
    dialog_says(window, "give at least")
    window.fill("Text to erase", f"quillfeather{ENTER}")
    dialog_says(window, "Would erase", "hosts the <b>shop</b>", "1 other project was not searched")
    assert (window.count("[role=dialog] b"), window.accessibility_faults()) == (0, [])

    toggle(window, "In every project")
    window.wait_for("Preview it first")
    assert not can_submit(window)
    window.press(CONTROL, ENTER)
    window.click("Preview")
    dialog_says(window, "Quillfeather is a customer.")
    assert texts(box) == ["Quillfeather is a customer."]
    window.click("Erase")
    dialog_says(window, "Erased for good", "What stays", document)
    assert texts(box) == []


def test_a_save_that_weakens_the_guard_is_said_until_it_is_dismissed(box, window):
    window.go("/undo?tab=protection")
    toggle(window, "Skip checkpoints in this folder")
    window.wait_for(f"The guard is now weaker: nothing in {box.project} can be undone")
    window.click("Rules")
    window.click("Relaxed")
    save(window)
    for shown in ("the preset is relaxed instead of conservative", "can be undone"):
        window.wait_for(shown)
    window.click("Dismiss warning")
    window.wait_until_gone("The guard is now weaker")


def test_a_preset_drops_looser_thresholds_and_names_those_that_stay(box, window):
    box.configure({"thresholds.HIGH.autoApprove": 0.6, "thresholds.MEDIUM.autoApprove": 0.95})
    window.go("/rules")
    window.wait_for("for medium and high severity override the Conservative preset")
    window.click("Strict")
    save(window)
    for shown in ("for medium severity override the Strict preset", "Passes from 95%", "Passes never"):
        window.wait_for(shown)
    window.click("Use the preset’s thresholds")
    save(window)
    window.wait_for("Passes from 80%")
    assert "override the" not in window.text()


def test_a_rule_lowers_only_by_choice_and_an_edit_keeps_the_choice(box, window):
    box.configure({"severity.userRules": [{"pattern": "Write", "severity": "LOW", "raiseOnly": True}]})
    window.go("/rules?tab=own")
    window.click("Edit rule 1")
    window.fill("Reason, shown when you are asked", "Kept")
    assert window.script(TICKED) == []
    window.click("Replay rule")
    window.click("Add rule")
    choose(window, "LOW")
    eventually(lambda: window.script(TICKED), "a low rule to lower by default")
    choose(window, "MEDIUM")
    eventually(lambda: not window.script(TICKED), "a medium rule to only raise by default")
    toggle(window, "May also lower a severity")
    window.click("Replay rule")
    save(window)
    window.wait_for("the rule for Bash lowers calls to MEDIUM")
    rules = settings(box)["severity"]["userRules"]
    assert [(it["reason"], it["raiseOnly"]) for it in rules] == [("Kept", True), ("", False)]


def test_an_import_says_that_its_rules_weaken_the_guard(box, window):
    box.configure({f"projects.{box.project}.trusted": True})
    rules = {"severity": {"userRules": [{"pattern": "Write", "severity": "LOW"}]}}
    write(box.project / ".claude/icr/config.json", json.dumps(rules))
    window.go("/settings?tab=data")
    window.click("Preview ICR’s rules")
    window.click("Import")
    dialog_says(window, "Added 1 rule", "the rule for Write lowers calls to LOW")


def test_a_command_whose_middle_is_left_out_cannot_be_edited(box, window):
    eventually(lambda: box.json("engine", "wait")["reviewers"], "the app to connect")
    padding = "echo " + "la " * 5000
    Session(box, attended=False).hold(f"{padding}\nrm -rf notes\n{padding}")
    window.wait_for("[…]")
    window.control("Approve")
    window.press("e")
    dialog_says(window, "cannot be edited")
    assert (window.count("[role=dialog] textarea[readonly]"), can_submit(window)) == (1, False)
