"""Undoing what a command's text does not show. The commands really run, on files that each test made."""

import contextlib
import shutil
import sqlite3
import time

import pytest

from support import PYTHON
from support.files import remove_tree, write
from support.session import Session, bash, call
from support.trees import files_of, state_of
from support.waiting import eventually

pytestmark = pytest.mark.engine

EMPTY_TABLE = (
    "import sqlite3; store = sqlite3.connect('dev.sqlite'); store.execute('DELETE FROM bookings'); store.commit()"
)
FILL_TABLE = (
    "CREATE TABLE bookings AS WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 300) SELECT i FROM n"
)
TRACK_ENV = """git stash -q && git pull -q && git clone -q ../remotes/project.git ../clone && cd ../clone
echo KEY=theirs > .env && git add -f .env && git commit -qm Env && git push -q"""
SUBMODULE = """git init -q ../library && (cd ../library && echo one > a && git add a && git commit -qm A)
git -c protocol.file.allow=always submodule -q add ../../library library
git commit -qm Library && echo mine > library/a"""
# What makes each possible, and the call.
LOSSES = {
    "a script": ("echo 'import shutil; shutil.rmtree(\"notes\")' > tidy.py", f"{PYTHON} tidy.py"),
    "a test": (
        f"{PYTHON} -c \"import sqlite3; sqlite3.connect('dev.sqlite').execute('{FILL_TABLE}')\"\n"
        f'echo "{EMPTY_TABLE}" > t.py',
        f"{PYTHON} -B t.py",
    ),
    "a generator": ("echo 'import sys; open(sys.argv[1], \"w\")' > gen.py", f"{PYTHON} gen.py src/app.ts"),
    "a file outside that it is given": (
        "echo 'import sys; open(sys.argv[1], \"w\")' > gen.py",
        f"{PYTHON} gen.py ~/Documents/thesis.docx",
    ),
    "a folder outside that it is given": ("echo 'rm \"$1\"/*.docx' > job", "sh job ~/Documents"),
    "a folder outside that it enters": (
        "echo 'import os; os.remove(\"thesis.docx\")' > ~/Documents/job.py",
        f"cd ~/Documents && {PYTHON} job.py",
    ),
    "own code in an environment": (f"{PYTHON} -m venv --without-pip . && echo mine > lib/core.py", "rm lib/core.py"),
    "results in a build folder": (
        "mkdir -p sim/CMakeFiles && touch sim/CMakeCache.txt && echo 0.93 > sim/results.csv",
        "rm -rf sim/results.csv sim/CMakeCache.txt",
    ),
    "a module named like a tool's folder": (
        "mkdir -p infra/modules/providers && touch infra/.terraform.lock.hcl && echo a > infra/modules/providers/a.tf",
        "rm -rf infra",
    ),
    "the log of the stashes": ("", "git reflog expire --expire=now --all"),
    "a pull": (TRACK_ENV, "git pull -q"),
    "a git hook": (
        "printf '#!/bin/sh\\ngit clean -fdq\\n' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit",
        "git commit -qam wip",
    ),
    "a list of names": ("echo notes/ideas.md > old.txt", "sort old.txt | xargs rm"),
    "results under a disposable name": ("mkdir out && echo 0.93 > out/scores", "rm -rf out node_modules target"),
    "a log": ("echo 0.93 > experiment.log", "rm experiment.log"),
    "a loop": ("echo 1 > one.md && echo 2 > two.md", 'for f in one.md two.md; do mv "$f" sorted; done'),
    "a copy over a tree": (
        "mkdir -p {.,../starter}/config/local\n"
        "echo a > config/local/mail.toml && echo b > ../starter/config/local/mail.toml",
        "cp -r ../starter/. .",
    ),
    "a staged version": ("git add src/app.ts && echo later > src/app.ts", "git reset -q"),
    "an archive that takes the files": ("", "tar --remove-files -cf /dev/null notes"),
    "an edit in a submodule": (SUBMODULE, "git reset -q --hard --recurse-submodules"),
    "an ignored file in a worktree": (
        "git worktree add -q ../hotfix && echo KEY=1 > ../hotfix/.env",
        "git worktree remove ../hotfix",
    ),
    "everything": ("mkdir packed", "find . -mindepth 1 -maxdepth 1 -not -name packed -exec rm -rf {} +"),
    "a nested repository": (
        "git init -q inner && cd inner && echo a > a && git add a && git commit -qm A",
        f"{PYTHON} -c \"__import__('shutil').rmtree('in' + 'ner')\"",
    ),
}
MARKS = {"an archive that takes the files": pytest.mark.linux, "a nested repository": pytest.mark.posix}


def everything(box):
    """Also what lies beside the project."""
    beside = {name: files_of(box.home / name) for name in ("Documents", "hotfix")}
    return (
        state_of(box) | beside | {"status": box.git("status", "--porcelain"), "worktrees": box.git("worktree", "list")}
    )


def prepare(box, script):
    done = box.run(["bash", "-ec", script])
    assert done.returncode == 0, done.stderr


def rows(path):
    with contextlib.closing(sqlite3.connect(path)) as store:
        return store.execute("SELECT count(*) FROM bookings").fetchone()[0]


@pytest.mark.parametrize("loss", [pytest.param(loss, marks=MARKS.get(loss, ())) for loss in LOSSES])
def test_every_byte_comes_back(box, agent, loss):
    setup, command = LOSSES[loss]
    prepare(box, setup)
    before, tool_call = everything(box), bash(command)
    agent.check(tool_call)
    agent.execute(tool_call)
    assert not (box.project / ".git").exists() or everything(box) != before
    assert box.json("undo", "--yes")["skipped"] == []
    assert everything(box) == before


def test_the_whole_project_comes_back(box, agent):
    before, project = everything(box), box.project
    tool_call = bash(f"rm -rf {project.as_posix()}")
    assert "can be undone" in agent.check(tool_call).reason
    receipt = agent.receipt(tool_call)
    remove_tree(project)
    project.mkdir()
    agent.finish(tool_call)
    box.cli("undo", receipt["id"], "--yes")
    assert everything(box) == before


def test_a_folder_with_no_git_counts(box, agent):
    box.project = write(box.home / "plain/draft.md", "a draft").parent
    Session(box).run_unseen("rm draft.md")
    box.cli("undo", "--yes")
    assert (box.project / "draft.md").read_text() == "a draft"


def test_any_tool_is_watched_whatever_it_is_called(box, agent):
    before = files_of(box.project)
    for tool_call in (
        call("mcp__files__get_clean_tree"),
        call("Edit", file_path=".env", old_string="a", new_string="b"),
    ):
        agent.check(tool_call)
        write(box.project / ".env", "gone")
        agent.finish(tool_call)
        box.cli("undo", "--yes")
        assert files_of(box.project) == before


@pytest.mark.parametrize(
    ("command", "is_watched"),
    [
        ("git diff src | head -50 && grep -rn retry src 2>&1 | tail -3", False),
        ("sed -n 1,20p README.md; ls -la", False),
        ("./ls", True),
        ("PATH=tools:$PATH ls", True),
        ("rg --pre ./convert word", True),
        ("sed -n '1e date' README.md", True),
        ("find . -empty -exec tool {} +", True),
        ("$TOOL README.md", True),
    ],
)
def test_only_a_call_that_is_proved_to_read_goes_unwatched(agent, command, is_watched):
    tool_call = bash(command)
    agent.check(tool_call)
    assert bool(agent.receipt(tool_call)["checkpoint"]) == is_watched


def test_the_receipt_lists_what_really_changed(agent):
    _, receipt = agent.run_unseen("rm notes/ideas.md; echo more >> .env; mkdir made; touch made/new; git branch topic")
    assert [(it["kind"], it["target"]) for it in receipt["changes"]["items"]] == [
        ("removed", "notes/ideas.md"),
        ("changed", ".env"),
        ("created", "made/new"),
        ("created", "refs/heads/topic"),
    ]
    assert agent.run_unseen("touch README.md; git status")[1]["changes"] is None


@pytest.mark.parametrize(
    "is_open", [pytest.param(False, marks=pytest.mark.posix), True], ids=["deleted", "emptied while it is open"]
)
def test_a_database_in_use_is_saved_whole(box, agent, is_open):
    path = box.project / "dev.sqlite"
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as app:
        app.execute("PRAGMA journal_mode = WAL")
        app.execute(FILL_TABLE)
        agent.run(f'{PYTHON} -c "{EMPTY_TABLE}"' if is_open else "rm dev.sqlite")
        for _ in range(2):
            report = box.json("undo", "--yes")
            assert rows(path) == 300
            assert not is_open or app.execute("SELECT count(*) FROM bookings").fetchone() == (300,)
            box.cli("undo", report["undo_receipt_id"], "--yes")
            assert rows(path) == 0 if is_open else not path.exists()


def test_a_program_with_an_idle_connection_sees_the_restored_database(box, agent):
    path = box.project / "dev.sqlite"
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as app:
        app.execute(FILL_TABLE)
        before = path.read_bytes()
        agent.run(f'{PYTHON} -c "{EMPTY_TABLE}"')
        assert app.execute("SELECT count(*) FROM bookings").fetchone() == (0,)
        box.cli("undo", "--yes")
        assert path.read_bytes() == before
        app.execute("INSERT INTO bookings VALUES (0)")
    assert rows(path) == 301


def test_a_database_that_every_call_adds_a_row_to_stays_protected(box, agent):
    path = box.project / "dev.sqlite"
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as app:
        app.executescript(f"{FILL_TABLE}; CREATE TABLE scans AS SELECT randomblob(20000) FROM bookings")
        for _ in range(10):
            tool_call = bash("tool")
            agent.check(tool_call)
            app.execute("INSERT INTO bookings VALUES (0)")
            agent.finish(tool_call)
    assert "bookings" in agent.run_unseen(f'{PYTHON} -c "{EMPTY_TABLE}"')[0].notice
    box.cli("undo", "--yes")
    assert rows(path) == 310


def start_in_background(box, agent, command):
    tool_call = call("Bash", command=command, run_in_background=True)
    agent.check(tool_call)
    job = box.spawn(["bash", "-c", command])
    agent.finish(tool_call)
    return job, tool_call


def is_running(box):
    return any(step["is_running"] for step in box.json("timeline")["steps"])


def test_a_background_command_is_followed_until_it_ends(box, agent):
    before, go = files_of(box.project), box.home / "go"
    job, _ = start_in_background(
        box, agent, f"until test -e {go.as_posix()}; do sleep 0.05; done; rm -r notes; echo x > .env"
    )
    agent.reply("It runs in the background.")
    go.touch()
    job.wait()
    assert not is_running(box)
    mine = write(box.project / "README.md", "my own edit")
    box.cli("undo", "--turn", "--yes")
    assert mine.read_text() == "my own edit"
    assert files_of(box.project) == before | {"README.md": files_of(box.project)["README.md"]}


def test_a_job_that_goes_on_after_its_turn_and_an_undo_is_told_of_and_undone_again(box, agent):
    go, first = box.home / "go", box.project / "first.txt"
    program = f"echo a > first.txt; until test -e {go.as_posix()}; do sleep 0.05; done; rm -r notes; sleep 600"
    write(box.home / "bin/job", f"#!/bin/sh\n{program}\n").chmod(0o755)
    _, tool_call = start_in_background(box, agent, "job")
    eventually(first.exists, "the job to start")
    agent.reply("It runs in the background.")
    box.cli("undo", "--yes")
    go.touch()
    eventually(lambda: agent.receipt(tool_call)["changes"]["lost"], "the deletion to be seen")
    assert "or somebody else" in agent.prompt("And now?").context
    box.cli("undo", "--yes")
    assert (box.project / "notes/ideas.md").exists()


def test_what_a_script_leaves_running_is_followed_too(box, agent):
    go = box.home / "go"
    agent.run_unseen(f"(until test -e {go.as_posix()}; do sleep 0.05; done; rm -r notes) > /dev/null 2>&1 &")
    go.touch()
    eventually(lambda: box.receipts()[0]["changes"], "the deletion to be seen")
    assert "notes/ideas.md" in agent.check("ls").context
    box.cli("undo", "--yes")
    assert (box.project / "notes/ideas.md").exists()


def test_an_edit_made_while_a_server_runs_is_not_overwritten_unasked(box, agent):
    start_in_background(box, agent, f"{PYTHON} -c 'import time; time.sleep(600)'")
    agent.reply("The server is running.")
    box.settle()
    mine = write(box.project / "src/app.ts", "my own edit")
    assert box.json("undo", "--turn", "--yes")["kept"] == ["src/app.ts"]
    assert mine.read_text() == "my own edit"


def test_the_hosts_notification_ends_a_task_whose_process_was_never_seen(box, agent):
    tool_call = call("Bash", command="tool", run_in_background=True)
    agent.check(tool_call)
    agent.finish(tool_call)
    (box.project / "notes/ideas.md").unlink()
    assert is_running(box)
    fields = f"<tool-use-id>{tool_call['tool_use_id']}</tool-use-id><status>completed</status>"
    assert "notes/ideas.md" in agent.prompt(f"<task-notification>{fields}</task-notification>").context
    assert not is_running(box)


def test_what_the_user_and_another_session_change_is_kept_apart(box, agent):
    other, tool_call = Session(box), bash("make")
    write(box.project / "before.md", "the user's")
    agent.check(tool_call)
    other.write(box.project / "meanwhile.md", "the other session's")
    write(box.project / "src/app.ts", "generated")
    agent.finish(tool_call)
    write(box.project / "after.md", "the user's")
    assert [it["target"] for it in agent.receipt(tool_call)["changes"]["items"]] == ["src/app.ts"]
    assert [step["kind"] for step in box.json("timeline")["steps"]] == ["outside", "call", "call", "outside"]

    other.write(box.project / "src/app.ts", "the other session's")
    receipt_id = agent.receipt(tool_call)["id"]
    assert [it["changed_since"] for it in box.json("undo", receipt_id)["changes"]] == [True]
    assert box.json("undo", receipt_id, "--yes")["kept"] == ["src/app.ts"]
    assert (box.project / "src/app.ts").read_text() == "the other session's"


def test_where_two_sessions_commands_overlap_neither_undo_overwrites_unasked(box, agent):
    other, ours, theirs = Session(box), bash("make"), bash("npm test")
    agent.check(ours)
    other.check(theirs)
    write(box.project / "src/app.ts", "by one of them")
    (box.project / "notes/ideas.md").unlink()
    other.finish(theirs)
    agent.finish(ours)
    assert box.json("undo", other.receipt(theirs)["id"])["changes"][1]["changed_since"]
    assert box.json("undo", agent.receipt(ours)["id"], "--yes")["kept"] == ["src/app.ts"]
    assert (box.project / "notes/ideas.md").exists()


def test_an_edit_made_before_the_user_answered_is_not_the_calls(box, agent):
    tool_call = bash("rm -rf notes")
    assert agent.check(tool_call).decision == "ask"
    time.sleep(0.05)
    mine = write(box.project / "src/app.ts", "edited while the dialog was open")
    time.sleep(1.2)
    shutil.rmtree(box.project / "notes")
    agent.finish(tool_call, duration_ms=5)
    box.cli("undo", "--yes")
    assert (box.project / "notes/ideas.md").exists()
    assert mine.read_text() == "edited while the dialog was open"


def enter_worktree(box, agent):
    worktree = box.project / ".claude/worktrees/fix"
    box.git("worktree", "add", worktree)
    box.project = agent.project = worktree
    return worktree


def test_a_worktree_that_the_session_entered_is_judged_and_filed_as_itself(box, agent):
    edited = write(enter_worktree(box, agent) / "file.txt", "edited in the worktree")
    receipt = agent.run('cd "$(git rev-parse --show-toplevel)" && git checkout -- .')
    assert (receipt["place"]["worktree"], receipt["loss"]["unsaved"]) == (str(box.project), ["file.txt"])
    box.cli("undo", "--yes")
    assert edited.read_text() == "edited in the worktree"


def test_a_worktree_that_the_host_removes_comes_back(box, agent):
    main, leave = box.project, call("ExitWorktree", action="remove")
    secrets = write(enter_worktree(box, agent) / ".env", "KEY=1")
    agent.check(leave)
    box.project = agent.project = main
    box.git("worktree", "remove", "--force", secrets.parent)
    box.git("branch", "-D", "fix")
    assert ".env" in agent.finish(leave).context
    box.cli("undo", "--yes")
    assert secrets.read_text() == "KEY=1"
    assert box.git("-C", secrets.parent, "status", "--porcelain", "--branch") == "## fix"
