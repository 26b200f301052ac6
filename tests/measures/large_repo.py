"""What previews and checkpoints cost in a large repository. The destructive commands are judged, never run."""

from __future__ import annotations

import os
import statistics
import time
from collections import defaultdict

from measures.timing import time_check, time_process
from support.files import write
from support.sandbox import Sandbox
from support.session import Session

ROUNDS = 11
FOLDER_FILES = 200
HARMLESS = "git diff src/app.ts | head -50 && npm test"
# The first folder is committed but for one edit. The second exists nowhere else.
DESTRUCTIVE = ["git reset --hard", "git clean -fd", "rm -rf packages/p0", "rm -rf drafts"]
# Lets the engine finish with the last event, as it would between real ones.
PAUSE_SECONDS = 0.1


def measure(box: Sandbox, files: int) -> None:
    small = Session(box)
    box.new_project("large")
    for number in range(files):
        path = box.project / f"packages/p{number // FOLDER_FILES}/m{number // 20 % 10}/f{number}.ts"
        write(path, f"export const value{number} = {number};\n" * 20)
    # Git reads again any file that is as new as its index.
    time.sleep(1.1)
    box.git("add", "packages")
    box.git("commit", "-m", "Add the packages")
    os.sync()
    for checkpoints in (True, False):
        box.configure({"checkpoints.enabled": checkpoints})
        print(f"{files} files, {'preview and checkpoint' if checkpoints else 'preview alone'}, medians of {ROUNDS}:")
        compare(box, small)


def compare(box: Sandbox, small: Session) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    found = {}
    for _ in range(ROUNDS):
        for command in DESTRUCTIVE:
            edit(box)
            session = Session(box)
            session.start()
            time.sleep(PAUSE_SECONDS)
            times["git status"].append(time_process(session, ["git", "status"])[0])
            elapsed, answer = time_check(session, command)
            times[command].append(elapsed)
            found[command] = f"{answer.decision}: {answer.reason[:240]!r}"
            for name, where in (("harmless", session), ("harmless, small repository", small)):
                time.sleep(PAUSE_SECONDS)
                times[name].append(time_check(where, HARMLESS)[0])
            session.end()
    medians = {name: statistics.median(values) for name, values in times.items()}
    for name, median in medians.items():
        print(f"  {name}: {median:.1f} ms, {median / medians['git status']:.2f} x git status  {found.get(name, '')}")


def edit(box: Sandbox) -> None:
    """Fresh content each time, so that no checkpoint can reuse an earlier one's."""
    edited = ["packages/p0/m0/f0.ts", "src/app.ts", "docs/index.md"]
    for name in edited + [f"drafts/d{number}.md" for number in range(FOLDER_FILES)]:
        write(box.project / name, os.urandom(512).hex())
