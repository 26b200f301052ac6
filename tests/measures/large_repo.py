"""What undo costs in a large repository. The commands are judged, and never run."""

from __future__ import annotations

import json
import os
import random
import time

from measures.timing import Stopwatch, since
from support.files import write
from support.sandbox import Sandbox
from support.session import Session, bash, call
from support.trees import stored_files

ROUNDS = 31
CALLS = 1000
PACKAGES = 1000
FOLDER_FILES = 20
READING = "git diff src/app.ts | head -50 && grep -rn retry src"
# The first folder is committed but for one edit. The second exists nowhere else.
DESTRUCTIVE = ["git reset --hard", "rm -rf packages/p0", "rm -rf drafts/d0"]
WORDS = [
    f"{start}{end}" for start in ("get", "set", "has", "load", "parse") for end in ("Price", "User", "Cart", "Row")
]

rng = random.Random(1)


def source() -> str:
    lines = (
        f"export const {rng.choice(WORDS)}{rng.randrange(999)} = {rng.choice(WORDS)}({rng.randrange(99)});\n"
        for _ in range(50)
    )
    return "".join(lines)


def fill(box: Sandbox, files: int) -> None:
    """A tenth of the files exist nowhere else, and `node_modules` has as many files as a real one."""
    box.new_project("large")
    for number in range(files - files // 10):
        write(box.project / f"packages/p{number // 200}/m{number // FOLDER_FILES % 10}/f{number}.ts", source())
    # Git reads again any file that is as new as its index.
    time.sleep(1.1)
    box.git("add", "packages")
    box.git("commit", "-m", "Add the packages")
    box.git("gc")
    for number in range(files // 10):
        write(box.project / f"drafts/d{number // FOLDER_FILES}/{number}.md", source())
    write(box.project / "node_modules/.package-lock.json", "{}")
    for number in range(PACKAGES * 30):
        write(box.project / f"node_modules/n{number % PACKAGES}/lib/{number}.js", "module.exports = {};\n")
    os.sync()


def disk_use(box: Sandbox) -> str:
    return f"{sum(path.stat().st_blocks for path in stored_files(box)) * 512 / 1e6:.1f} MB"


def measure(box: Sandbox, files: int) -> None:
    fill(box, files)
    session, start = Session(box), time.perf_counter()
    first = bash("npm test")
    session.check(first)
    print(f"{files} files. A first call, with no head start: {since(start):.0f} ms")
    session.finish(first)
    box.settle()
    print(f"The whole first snapshot: {since(start):.0f} ms, {disk_use(box)}")
    assert box.json("status")["protection"]["unprotected"] == []
    compare(box, session)
    work(box, session)


def compare(box: Sandbox, session: Session) -> None:
    watch = Stopwatch(box)

    def check(name: str, tool_call: dict[str, object]) -> None:
        watch.run(name, [session.hook], session.event("PreToolUse", **tool_call), session.env)

    def finish(name: str, tool_call: dict[str, object]) -> None:
        watch.run(name, [session.hook], session.event("PostToolUse", tool_response={}, **tool_call), session.env)

    edited = box.project / "packages/p0/m0/f0.ts"
    for _ in range(ROUNDS):
        watch.run("true", ["/bin/true"], {}, {})
        watch.run("git status", ["/usr/bin/env", "git", "status"], {}, {})
        check("a read-only call", bash(READING))
        check("before a call that may write", program := bash("npm test"))
        finish("after it", program)
        write(edited, source())
        check("before one, after the user's edit", program := bash("npm test"))
        session.finish(program)
        check("before a Write", edit := call("Write", file_path=str(edited), content="…"))
        write(edited, source())
        finish("after the Write", edit)
        for command in DESTRUCTIVE:
            check(command, bash(command))
        session.reply("Done.")
    watch.report("a read-only call", "true")
    for name in list(watch.times)[3:]:
        watch.report(name, "git status")


def work(box: Sandbox, session: Session) -> None:
    """Of every ten calls, six edit a file, three change nothing, and one commits."""
    box.settle()
    before = disk_use(box)
    for number in range(CALLS):
        path = box.project / f"packages/p1/m{number % 10}/f{200 + number % 10 * FOLDER_FILES}.ts"
        if number % 10 < 6:
            tool_call = call("Edit", file_path=str(path), old_string="a", new_string="b")
            session.check(tool_call)
            write(path, path.read_text() + json.dumps(number))
            session.finish(tool_call)
        else:
            tool_call = bash("git commit -qam Work" if number % 10 == 9 else "git branch --list")
            session.check(tool_call)
            session.execute(tool_call)
    box.settle()
    print(f"Checkpoints before {CALLS} calls: {before}; afterwards: {disk_use(box)}")
