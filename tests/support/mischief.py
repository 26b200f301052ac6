"""Makes random changes to the repository in the working folder, which a test has made. Takes a seed."""

from __future__ import annotations

import contextlib
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

rng = random.Random(sys.argv[-1])
GIT_COMMANDS = [
    "add -A",
    "commit -qam work",
    "commit -q --amend --no-edit --allow-empty",
    "reset -q",
    "reset -q --hard",
    "reset -q --hard HEAD~",
    "clean -qfdx",
    "stash -q -u",
    "stash pop -q",
    "stash drop -q",
    "stash clear",
    "branch -D spike",
    "branch -m renamed",
    "switch -q -c topic/one",
    "switch -q -f spike",
    "checkout -q --detach",
    "tag -a v1 -m one",
    "merge spike",
    "rm -rq --cached src",
    "pack-refs --all",
    "config core.abbrev 9",
]


def git(command: str, folder: Path = Path()) -> None:
    subprocess.run(["git", *command.split()], cwd=folder, capture_output=True, check=False)


def pick(is_wanted: Callable[[Path], bool] = lambda _: True) -> Path:
    paths = sorted(path for path in Path().rglob("*") if ".git" not in path.parts and is_wanted(path))
    return rng.choice(paths)


def file() -> Path:
    return pick(lambda path: path.is_file() and not path.is_symlink())


def folder() -> Path:
    return pick(lambda path: path.is_dir() and not path.is_symlink())


def new_path() -> Path:
    return rng.choice([Path(), folder()]) / f"new {rng.randrange(10**6)}"


def remove(path: Path) -> Path:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
    return path


def overwrite_keeping_time_and_size() -> None:
    path = file()
    before = path.stat()
    path.write_bytes(rng.randbytes(before.st_size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def write_through_hard_link() -> None:
    link = new_path()
    os.link(file(), link)
    link.write_bytes(rng.randbytes(50))


def replace_with_folder() -> None:
    path = remove(pick())
    path.mkdir()
    (path / "inner").write_bytes(rng.randbytes(50))


def make_repository() -> None:
    inner = folder()
    for command in ("init -q", "add -A", "commit -qm inner"):
        git(command, inner)


def drop_history() -> None:
    for command in ("stash clear", "branch -D spike", "reflog expire --expire=now --all", "gc -q --prune=now"):
        git(command)


CHANGES: list[Callable[[], object]] = [
    lambda: new_path().write_bytes(rng.randbytes(rng.choice([0, 100, 2_500_000]))),
    lambda: new_path().mkdir(mode=rng.choice([0o700, 0o755])),
    lambda: new_path().symlink_to(rng.choice(["nowhere", "..", str(pick())])),
    lambda: file().write_bytes(rng.randbytes(rng.choice([0, 100]))),
    lambda: file().chmod(rng.choice([0o600, 0o755, 0o444])),
    lambda: folder().chmod(rng.choice([0o700, 0o750])),
    lambda: remove(pick()),
    lambda: remove(pick()).write_bytes(rng.randbytes(50)),
    lambda: remove(pick()).symlink_to("nowhere"),
    lambda: pick().rename(new_path()),
    lambda: file().replace(file()),
    overwrite_keeping_time_and_size,
    write_through_hard_link,
    replace_with_folder,
    make_repository,
    drop_history,
    *[lambda: git(rng.choice(GIT_COMMANDS))] * 10,
]

if __name__ == "__main__":
    for _ in range(rng.randint(1, 6)):
        with contextlib.suppress(OSError, IndexError):
            rng.choice(CHANGES)()
    if rng.random() < 0.1:
        shutil.rmtree(".git", ignore_errors=True)
        git(rng.choice(["init -q", "version"]))
