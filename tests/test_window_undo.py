"""The Undo screen on the real engine. Every command that runs here changes only the test's own files."""

import json

import pytest

from support.files import write
from support.session import Session
from support.trees import files_of
from support.waiting import eventually
from support.webdriver import ENTER, Window

pytestmark = pytest.mark.window

DRAFT = "Chapter one\n<b>It was a dark night</b>\n"
DIFF = "return [...document.querySelectorAll('del, ins')].map((it) => it.localName + it.innerText)"
TICKED = "return [...document.querySelectorAll('[type=checkbox]:checked')].map((it) => it.labels[0].textContent)"


@pytest.fixture
def window(box, desktop):
    box.env |= desktop.env
    Session(box).start()
    box.settle()
    return Window(box)


def diff_of(window, target):
    window.click(f"Diff of {target}")
    return eventually(lambda: window.script(DIFF), "the diff")


def confirm(window, action, outcome):
    """The sidebar has an Undo too, so the dialog must be there first."""
    window.wait_for("ticked")
    window.click(action)
    window.wait_for(outcome)


def drafts(box, *names):
    return [write(box.project / "drafts" / name, f"the only {name}\n") for name in names]


def test_a_draft_that_a_script_deletes_is_shown_undone_and_redone(box, window):
    draft = write(box.project / "draft.md", DRAFT)
    write(box.project / "tidy.sh", 'name=$(echo DRAFT.MD | tr A-Z a-z)\nrm -- "$name"\n')
    before = files_of(box.project)
    Session(box).run("sh tidy.sh")
    window.click("Undo")
    for shown in ("sh tidy.sh", "1 removed", "draft.md was removed. A copy was saved."):
        window.wait_for(shown)
    window.click("Undo: sh tidy.sh")
    assert diff_of(window, "draft.md") == [f"ins{line}" for line in DRAFT.splitlines()]
    assert (draft.exists(), window.count("[role=dialog] b")) == (False, 0)
    confirm(window, "Undo", "Undone: 1 change")
    assert files_of(box.project) == before

    window.click("Redo: sh tidy.sh")
    window.click("Redo")
    window.control("Undo: sh tidy.sh")
    assert not draft.exists()


def test_a_folder_is_brought_back_file_by_file(box, window):
    wanted, unwanted = drafts(box, "a.md", "b.md")
    receipt = Session(box).run("rm -r drafts")
    window.go(f"/undo?undo={receipt['id']}&project={box.json('status')['project']['id']}")
    window.toggle("drafts/b.md")
    confirm(window, "Undo", "1 change that you unticked")
    assert (wanted.read_text(), unwanted.exists()) == ("the only a.md\n", False)


def test_a_file_that_changed_since_is_kept_unless_it_is_ticked(box, window):
    plain, rewritten = drafts(box, "a.md", "b.md")
    receipt = Session(box).run("rm drafts/a.md drafts/b.md")
    write(rewritten, "written again by hand\n")
    window.go(f"/undo?undo={receipt['id']}")
    window.wait_for("Changed since by someone else")
    assert window.script(TICKED) == ["drafts/a.md"]
    confirm(window, "Undo", "Partly undone: 1 change")
    assert "drafts/b.md" in window.script("return document.querySelector('[role=dialog]').innerText")
    assert (plain.exists(), rewritten.read_text()) == (True, "written again by hand\n")
    window.click("Close")
    window.wait_until_gone("Partly undone")

    window.go(f"/undo?undo={receipt['id']}")
    window.toggle("drafts/b.md")
    window.wait_for("will be overwritten")
    confirm(window, "Undo", "Undone: 1 change")
    assert rewritten.read_text() == "the only b.md\n"


def test_a_turn_is_undone_and_the_one_before_it_stays(box, window):
    session = Session(box)
    session.start()
    session.prompt("Start a list")
    session.run("echo one > list.txt")
    before = files_of(box.project)
    session.prompt("Make the list longer")
    session.run("echo two >> list.txt")
    session.run("echo three > more.txt")
    window.go("/undo")
    window.click("Undo turn: Make the list longer")
    confirm(window, "Undo", "Undone: 2 changes")
    assert files_of(box.project) == before


def test_going_back_takes_in_every_later_call(box, window):
    before, session = files_of(box.project), Session(box)
    session.run("echo one > list.txt")
    session.run("rm notes/ideas.md")
    window.go("/undo")
    window.click("Go back to before this: echo one > list.txt")
    confirm(window, "Go back", "Undone: 2 changes")
    assert files_of(box.project) == before


def test_one_of_thousands_of_files_is_found_compared_and_left_out(box, window):
    files = drafts(box, *(f"{number:04}.md" for number in range(2000)))
    box.settle()
    receipt = Session(box).run("rm -r drafts")
    window.go(f"/undo?undo={receipt['id']}")
    window.control("Show more")
    assert window.count("[type=checkbox]") <= 100
    window.fill("Filter by path", f"1999{ENTER}")
    assert diff_of(window, "drafts/1999.md") == ["insthe only 1999.md"]
    assert not files[0].exists()
    window.toggle("drafts/1999.md")
    confirm(window, "Undo", "1 change that you unticked")
    assert [file.name for file in files if not file.exists()] == ["1999.md"]


def test_a_version_is_found_by_its_path_copied_and_restored(box, window):
    draft, other = drafts(box, "a.md", "b.md")
    Session(box).run("rm drafts/a.md drafts/b.md")
    window.command("File versions")
    window.fill("Path of a file", f"drafts/none.md{ENTER}")
    window.wait_for("No earlier version")
    window.fill("Path of a file", f"drafts/a.md{ENTER}")
    window.wait_for("1 earlier version")

    copy = box.home / "copy.md"
    window.click("Save a copy")
    window.fill("Absolute path of the copy", f"{copy}{ENTER}")
    window.wait_for("Saved as")
    assert (copy.read_text(), draft.exists()) == ("the only a.md\n", False)
    window.click("Restore")
    confirm(window, "Restore", "Undone: 1 change")
    assert (draft.read_text(), other.exists()) == ("the only a.md\n", False)


def test_a_changed_file_leads_to_its_versions(box, window):
    Session(box).run("rm notes/ideas.md")
    window.go("/undo")
    window.click("notes/ideas.md")
    window.wait_for("1 earlier version")


def test_a_file_over_the_cap_is_named_as_the_screen_opens(box, window):
    box.configure({"checkpoints.maxCallMb": 1})
    (box.project / "footage.bin").write_bytes(b"frame " * 500_000)
    (box.project / "node_modules/.package-lock.json").touch()
    Session(box).run("touch marker")
    box.settle()
    window.click("Undo")
    window.wait_for("Not protected: footage.bin")
    window.click("See why")
    for shown in ("footage.bin", "too large for the cap", "checkpoints.maxCallMb", "node_modules"):
        window.wait_for(shown)
    assert window.accessibility_faults() == []


def test_a_project_with_a_dot_in_its_name_opts_out(box, window):
    folder = box.new_project("shop.v2")
    Session(box).start()
    window.go(f"/undo?tab=protection&project={box.json('status')['project']['id']}")
    window.wait_for(str(folder))
    window.toggle("Skip checkpoints in this folder")
    window.wait_for("Checkpoints are off")
    assert json.loads((box.data / "config.json").read_text())["projects"] == {str(folder): {"skipCheckpoints": True}}
