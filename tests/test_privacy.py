"""What must never be stored."""

import pytest

from support import IS_WINDOWS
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
    assert IS_WINDOWS or box.data.stat().st_mode & 0o077 == 0
    box.cli("undo", "--yes")
    assert files_holding(box.project, PASSWORD) == [".env"]


def test_nothing_is_written_into_the_repository(box):
    before = sorted(box.project.rglob("*"))
    session = Session(box)
    session.start()
    session.exchange("Never push to main.", "Understood.")
    session.check("git reset --hard")
    session.end()
    assert turns(box) == 2
    assert sorted(box.project.rglob("*")) == before
