"""Undoing a turn, going back to a moment, single files, and doing so again and again."""

import time
from datetime import datetime, timezone

import pytest

from support.files import write
from support.trees import files_of, state_of

pytestmark = pytest.mark.engine

IDEAS = "the only copy of notes/ideas.md\n"


def test_a_turn_goes_back_whole_and_the_one_before_it_stays(box, agent):
    start = state_of(box)
    agent.write(box.project / "src/app.ts", "first turn")
    agent.reply("Done.")
    between = state_of(box)
    agent.prompt("Now commit it and clean up.")
    agent.write(box.project / "src/app.ts", "second turn")
    agent.run("git add -A && git commit -qm Work")
    agent.run_unseen("rm -r notes .env; git switch -qc topic")
    agent.reply("Done.")
    agent.prompt("/taffrail:undo")
    assert box.json("timeline")["steps"][0]["turn"] != box.json("timeline")["steps"][-1]["turn"]
    for expected in (between, start):
        box.cli("undo", "--turn", "--yes")
        assert state_of(box) == expected
    assert "nothing to undo" in box.refusal("undo", "--turn", "--yes")


def test_a_turn_keeps_a_file_that_the_user_edited_between_its_calls(box, agent):
    path = box.project / "src/app.ts"
    agent.write(path, "one")
    write(path, "one, and the user's")
    agent.write(path, "one, and the user's, and two")
    agent.run("rm -r notes")
    assert box.json("undo", "--turn", "--yes")["kept"] == ["src/app.ts"]
    assert (box.project / "notes/ideas.md").read_text() == IDEAS
    box.cli("undo", "--turn", "--yes", "--overwrite")
    assert path.read_text() == "uncommitted edit\n"


@pytest.mark.parametrize("by", ["time", "step"])
def test_going_back_to_a_moment(box, agent, by):
    agent.write(box.project / "kept.md", "from before")
    before = files_of(box.project)
    time.sleep(0.02)
    moment = datetime.now(timezone.utc).isoformat()
    first = agent.run("rm -r notes")
    agent.prompt("Go on.")
    agent.write(box.project / "kept.md", "from afterwards")
    write(box.project / "mine.md", "the user's")
    target = moment if by == "time" else first["id"]
    assert box.json("undo", "--to", target, "--yes")["kept"] == ["mine.md"]
    box.cli("undo", "--to", target, "--yes", "--overwrite")
    assert files_of(box.project) == before
    assert "write it as 10m" in box.refusal("undo", "--to", "teatime")


def test_a_number_of_days_is_a_moment_and_no_id(box, agent):
    agent.run("rm -r notes")
    box.cli("undo", "--to", "100d", "--yes")
    assert (box.project / "notes/ideas.md").exists()


def test_the_preview_has_diffs_and_files_go_back_one_by_one(box, agent):
    write(box.project / "two words/é.txt", "one\ntwo\n")
    agent.run_unseen("rm -r notes; printf 'one\\n2\\n' > two*/*.txt")
    assert "       one\n      -2\n      +two\n" in box.cli("undo")
    assert "README.md is not among" in box.refusal("undo", box.receipts()[0]["id"], "--file", "README.md")
    root, box.project = box.project, box.project / "two words"
    assert [it["target"] for it in box.json("undo", "--file", "é.txt", "--yes")["changes"]] == ["two words/é.txt"]
    assert not (root / "notes").exists()
    box.cli("undo", "--yes")
    assert (root / "notes/ideas.md").read_text() == IDEAS


def test_a_diff_shows_no_secret(box, agent):
    write(box.project / ".env", "STRIPE_SECRET_KEY=sk_live_4kQz81LmWp02XcVb77TyHnRd\n")
    agent.run("rm .env")
    preview = box.cli("undo")
    assert "STRIPE_SECRET_KEY" in preview
    assert "4kQz81" not in preview


def test_any_version_is_found_by_its_path(box, agent):
    path = box.project / "notes/ideas.md"
    agent.write(path, "the agent's")
    write(path, "the user's")
    agent.run_unseen("rm -r notes")
    versions = box.json("versions", "notes/ideas.md")["versions"]
    assert [it["fate"] for it in versions] == ["removed", "changed", "changed"]
    for number, (version, text) in enumerate(zip(versions, ["the user's", "the agent's", IDEAS])):
        box.cli("versions", path, "--step", version["step_id"], "--output", box.home / f"copies/{number}")
        assert (box.home / f"copies/{number}").read_text() == text
    assert "exists" in box.refusal("versions", path, "--output", "README.md")
    box.cli("undo", versions[-1]["step_id"], "--file", path, "--yes")
    assert path.read_text() == IDEAS


def test_undo_and_redo_work_any_number_of_times(box, agent):
    before = state_of(box)
    _, receipt = agent.run_unseen("rm -r notes; echo new > src/app.ts; git commit -qam Work; git stash clear")
    after = state_of(box)
    for _ in range(3):
        undone = box.json("undo", "--yes")["undo_receipt_id"]
        assert state_of(box) == before
        assert box.json("receipts", "show", receipt["id"])["undone_by"] == undone
        box.cli("undo", undone, "--yes")
        assert state_of(box) == after
        assert box.json("receipts", "show", receipt["id"])["undone_by"] is None


@pytest.mark.parametrize("obstacle", ["mkdir -p notes/ideas.md/inner", "touch notes", "ln -s data notes"])
def test_an_undo_that_was_blocked_can_be_finished(box, agent, obstacle):
    before = files_of(box.project)
    agent.run("rm -r notes renders")
    box.run(["sh", "-c", obstacle])
    report = box.json("undo", "--yes")
    assert any("notes" in it for it in report["skipped"] + report["kept"])
    assert (box.project / "renders/a.png").exists()
    box.run(["rm", "-r", "notes"])
    box.cli("undo", "--yes")
    assert files_of(box.project) == before


def test_later_work_in_git_is_left_alone(box, agent):
    box.git("branch", "spike")
    box.git("add", "src/app.ts")
    receipt = agent.run("git branch -D spike && git stash clear && git reset -q")
    box.git("branch", "later")
    write(box.project / "file.txt", "stashed later")
    box.git("stash", "push", "file.txt")
    box.git("add", "notes")
    box.git("gc", "--prune=now")
    box.cli("undo", receipt["id"], "--yes")
    assert box.git("branch", "--format=%(refname:short)").split() == ["later", "main", "spike"]
    assert len(box.git("stash", "list").splitlines()) == 2
    assert box.git("diff", "--cached", "--name-only").split() == ["notes/ideas.md", "src/app.ts"]
