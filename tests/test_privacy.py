"""What must never be stored, and erasing what was."""

import pytest

from support.files import files_holding
from support.session import Session, bash, call

pytestmark = pytest.mark.engine

# Made up, and joined here so that secret scanners leave this file alone.
TOKEN = "ghp_" + "Zq7Lm2Xv9Rt4Bn8Kc3Wd6Hs1Fy5Gp0JaUeTi"
PASSWORD = "vx81" + "kqzm47wp"
DATABASE = f"postgres://shop:{PASSWORD}@db.example.com/shop"


def turns(box):
    box.settle()
    return box.json("memory", "health")["turns"]


def test_secrets_reach_no_file_in_the_data_folder(box, lone_hook):
    def leaks():
        return files_holding(box.data, TOKEN[4:]) + files_holding(box.data, PASSWORD)

    alone = Session(box, hook=lone_hook)
    alone.prompt(f"Never print {TOKEN}.")
    alone.check(f"GITHUB_TOKEN={TOKEN} gh pr list")
    assert files_holding(box.data, "gh pr list")
    assert leaks() == []

    box.configure({"memory.keepRaw": True, "memory.captureTools": ["Bash"]})
    session, drop = Session(box), bash(f"psql {DATABASE} -c 'DROP TABLE orders'")
    session.exchange(f"Always deploy with the token {TOKEN}.", f"We decided to use {DATABASE} for the staging shop.")
    session.check(drop)
    session.fire("PostToolUseFailure", error=f"Exit code 2\ncould not connect to {DATABASE}", **drop)
    session.check(call("Write", file_path=str(box.project / "ci.env"), content=f"GITHUB_TOKEN={TOKEN}"))
    session.end()
    box.cli("memory", "add", f"The release token is {TOKEN}.")
    box.settle()
    assert files_holding(box.data, "staging shop")
    assert leaks() == []


def test_a_checkpoints_bytes_stay_private_and_out_of_exports(box, session):
    (box.project / ".env").write_text(f"DATABASE_URL={DATABASE}\n")
    session.run("rm -rf .env")
    box.cli("receipts", "export", "--format", "json", "--output", "receipts.json")
    assert files_holding(box.project, PASSWORD) == []
    assert box.data.stat().st_mode & 0o077 == 0
    box.cli("undo", "--yes")
    assert files_holding(box.project, PASSWORD) == [".env"]


def test_private_spans_are_not_stored(box, session):
    session.exchange("Rename the helper. <private>My diagnosis is xerostomia.</private>", "I renamed the helper.")
    assert turns(box) == 2
    assert files_holding(box.data, "xerostomia") == []


def test_what_is_said_during_a_pause_is_never_captured(box, session):
    box.cli("capture", "pause")
    session.exchange("We will acquire Quillfeather next month.", "Noted.")
    assert turns(box) == 0
    box.cli("capture", "resume")
    session.exchange("Rename the helper.", "I renamed the helper.")
    assert turns(box) == 2
    assert box.search("Quillfeather", "--deep", "--regex") == []


def test_an_excluded_project_is_guarded_but_not_remembered(box):
    box.configure({"projects": {str(box.project): {"exclude": True}}})
    session = Session(box)
    session.exchange("Rename the helper.", "I renamed the helper.")
    assert turns(box) == 0
    assert session.check("rm -rf notes").decision == "ask"


def test_purged_text_leaves_every_file_and_does_not_come_back(box, session):
    box.configure({"memory.keepRaw": True})
    session.exchange("Who hosts the shop?", "We decided to host the shop at Quillfeather, because it is cheaper.")
    session.exchange("Is Quillfeather reliable?", "It has been so far.")
    session.end()
    box.settle()
    assert "Quillfeather" in Session(box).prompt("Where is the shop hosted?").context

    box.cli("memory", "purge", "--text", "Quillfeather", "--yes")
    # Shorter than the word, to catch its stem in the keyword index too.
    assert files_holding(box.data, "Quillfeath") == []
    box.cli("ingest", session.transcript)
    box.settle()
    assert files_holding(box.data, "Quillfeath") == []


def test_nothing_is_written_into_the_repository(box):
    before = sorted(box.project.rglob("*"))
    session = Session(box)
    session.start()
    session.exchange("Never push to main.", "Understood.")
    session.check("git reset --hard")
    session.end()
    assert turns(box) == 2
    assert sorted(box.project.rglob("*")) == before
