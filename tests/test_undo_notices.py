"""A loss that a call did not announce is told at once. Ordinary work is not, and asks nothing."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from support import PYTHON, REPOSITORY
from support.files import write
from support.session import Session, bash
from support.trees import stored_bytes

pytestmark = pytest.mark.engine

FILL = (
    "import sqlite3; it = sqlite3.connect('dev.db'); it.executescript('CREATE TABLE a (x); INSERT INTO a VALUES (1)')"
)


def sql(statement):
    return f"{PYTHON} -c \"import sqlite3; sqlite3.connect('dev.db').executescript('{statement}')\""


@pytest.mark.parametrize(
    ("script", "how", "target"),
    [
        ("rm -r notes", "removed", "notes/ideas.md"),
        (": > .env", "emptied", ".env"),
        ("echo '// Generated.' > src/app.ts", "replaced", "src/app.ts"),
        ("git checkout -q .", "replaced", "src/app.ts"),
        ("rm -r build", "removed", "build/output"),
        ("git add notes && git rm -qrf notes", "removed", "notes/ideas.md"),
        (sql("DELETE FROM a"), "emptied", "dev.db (table a)"),
        ("git stash clear", "removed", "stash"),
        ("rm -rf .git", "removed", ".git"),
    ],
)
def test_the_model_and_the_user_are_told_of_an_unnamed_loss(box, agent, script, how, target):
    box.run([sys.executable, "-c", FILL])
    answer, receipt = agent.run_unseen(script)
    assert receipt["changes"]["lost"] == [{"target": target, "how": how, "is_saved": True}]
    assert f'{how} "{target}"' in answer.context
    assert f"{how} {target}" in answer.notice
    assert f"taffrail undo {receipt['id']}" in answer.notice
    assert agent.check("ls").raw == {}


@pytest.mark.parametrize(
    "script",
    [
        "rm README.md docs/index.md",
        "mv notes ideas",
        "git stash -q -u",
        "git checkout -q --detach && git stash -q && git switch -q main && git stash pop -q",
        "echo more >> notes/ideas.md",
        "tr ' ' '\\n' < notes/ideas.md > draft && mv draft notes/ideas.md",
        "rm -r dist && mkdir dist && echo bundled > dist/app-4f9a.js",
        "echo new > coverage/output",
        sql("INSERT INTO a VALUES (2)"),
    ],
)
def test_what_loses_no_only_copy_causes_no_notice(box, agent, script):
    box.run([sys.executable, "-c", FILL])
    assert agent.run_unseen(script)[0].raw == {}


def test_an_older_file_beside_a_removed_one_does_not_make_it_a_build(box, agent):
    for run in ("one", "two"):
        write(box.project / f"out/{run}/scores.csv", f"the scores of run {run}")
    agent.run_unseen("sleep 0.1")
    assert "out/one/scores.csv" in agent.run_unseen("rm -r out/one")[0].notice


def test_what_the_call_named_or_the_session_made_causes_no_notice(box, agent):
    write(box.project / "run.log", "a log")
    for command in ("rm -rf notes", "rm -rf dist/* *.log", "git reset --hard", "git clean -fdq", "git stash clear"):
        tool_call = bash(command)
        agent.check(tool_call)
        assert agent.execute(tool_call).raw == {}, command
    agent.run_unseen("echo scratch > scratch.txt")
    assert agent.run_unseen("rm scratch.txt")[0].raw == {}


def test_a_subagent_is_told_and_so_is_its_parent(box, agent):
    tool_call = bash("make") | {"agent_id": "a1", "agent_type": "worker"}
    agent.check(tool_call)
    (box.project / ".env").unlink()
    assert 'removed ".env"' in agent.finish(tool_call).context
    assert 'removed ".env"' in agent.check("ls").context


@pytest.mark.posix
def test_real_tools_cause_no_notice_and_their_output_is_not_stored(box, agent):
    tools = [Path(shutil.which(name)).parent for name in ("npm", "cargo")]
    box.env["PATH"] = os.pathsep.join(
        [box.env["PATH"], *map(str, tools), str(REPOSITORY / "frontend/node_modules/.bin")]
    )
    box.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    for folder in ("node_modules", "target", ".venv"):
        shutil.rmtree(box.project / folder)
    write(box.home / "library/package.json", json.dumps({"name": "library", "version": "1.0.0"}))
    write(box.home / "library/index.js", f"// {os.urandom(1_000_000).hex()}")
    assert box.run(["npm", "pack", "--offline", box.home / "library"]).returncode == 0
    write(box.project / "Cargo.toml", '[package]\nname = "shop"\nedition = "2024"\n')
    write(box.project / "src/main.rs", 'fn main(){println!("{}",1+1);}\n#[test] fn adds(){assert_eq!(1+1,2);}')
    write(box.project / "src/app.ts", "export const total=(items)=>items.map(it=>it.price).reduce((a,b)=>a+b,0)")
    write(box.project / "test_shop.py", "def test_adds():\n    assert 1 + 1 == 2\n")
    agent.run_unseen("true")
    before = stored_bytes(box)
    scripts = [
        "npm install --offline --no-audit ./library-1.0.0.tgz",
        "npm ci --offline --no-audit",
        "cargo build --offline",
        "cargo fmt",
        "prettier --write src",
        "cargo test --offline",
        f"{sys.executable} -m venv --without-pip .venv",
        f"{sys.executable} -m pytest -q test_shop.py",
    ]
    for script in scripts:
        assert agent.run_unseen(script)[0].raw == {}, script
    assert (box.project / "node_modules/library/index.js").exists()
    assert "fn main() {" in (box.project / "src/main.rs").read_text()
    assert stored_bytes(box) - before < 50_000
    assert "a tool rebuilds it: " in box.cli("status")
    assert {"node_modules", "target", "__pycache__", ".pytest_cache"} <= set(
        box.json("status")["protection"]["rebuilt"]
    )


def test_removing_what_the_session_made_passes(box, agent):
    agent.run_unseen("mkdir -p trial/deep && echo 1 > trial/deep/a && git init -q trial")
    agent.run("mkdir ~/scratch && echo 1 > ~/scratch/a")
    for command in ("rm -rf trial", "npm test && rm -rf trial", "rm trial/deep/a", "rm -rf ~/scratch"):
        assert agent.check(command).decision == "none", command
    assert Session(box).check("rm -rf trial").decision == "ask"


@pytest.mark.parametrize("intrusion", ["echo mine > trial/mine", "echo mine >> trial/a"])
def test_what_the_user_has_touched_is_not_the_sessions(box, agent, intrusion):
    agent.run_unseen("mkdir trial && echo 1 > trial/a")
    box.run(["sh", "-c", intrusion])
    assert agent.check("rm -rf trial").decision == "ask"


def test_moving_or_copying_a_file_does_not_make_it_the_sessions(agent):
    agent.run_unseen("mkdir trial && mv notes/ideas.md trial/ && cp .env backup")
    assert agent.check("rm -rf trial").decision == "ask"
    assert agent.check("rm .env backup").decision == "ask"
    agent.run("rm .env")
    assert agent.check("rm backup").decision == "ask"


def test_putting_a_file_away_and_back_does_not_make_it_the_sessions(agent):
    agent.run("git stash -q -u")
    agent.run("git stash pop -q")
    assert agent.check("rm -rf notes").decision == "ask"


def test_removing_what_has_a_copy_elsewhere_passes(box, agent):
    shutil.copytree(box.project / "notes", box.project / "notes-copy")
    assert agent.check("rm -rf notes-copy").decision == "none"
    assert agent.check("rm -rf notes notes-copy").decision == "ask"


@pytest.mark.parametrize("place", [".claude/worktrees/fix", "../fix"])
def test_a_worktree_is_asked_about_only_if_something_is_only_there(box, agent, place):
    box.git("worktree", "add", place)
    command = f"git worktree remove --force {place}"
    assert agent.check(command).decision == "none"
    box.git("-C", place, "checkout", "--detach")
    box.git("-C", place, "commit", "--allow-empty", "-m", "Adrift")
    assert "Adrift" in agent.check(command).reason
    box.git("-C", place, "switch", "fix")
    write(box.project / place / ".env", "KEY=1")
    assert "1 exists nowhere else" in agent.check(command).reason
