"""Random repositories, and everything about one that an undo must bring back."""

from __future__ import annotations

import contextlib
import hashlib
import os
import random
import stat
from pathlib import Path

from support import IS_WINDOWS
from support.sandbox import Sandbox

NAMES = ["plain", "two words", "line\nbreak", "메모", "заметки", "naïve", "-dash", "it's", 'a"b', "star*", ".hidden"]
if IS_WINDOWS:
    NAMES = [name for name in NAMES if set(name).isdisjoint('\n"*')]


def random_file(rng: random.Random, folder: Path) -> Path:
    """A new file, at some depth under `folder`."""
    parent = folder.joinpath(*(f"{rng.choice(NAMES)}.d" for _ in range(rng.randrange(3))))
    parent.mkdir(parents=True, exist_ok=True)
    path = parent / f"{rng.choice(NAMES)}.{rng.randrange(10**6)}"
    path.write_bytes(rng.randbytes(rng.choice([0, 10, 1000, 100_000])))
    path.chmod(rng.choice([0o644, 0o644, 0o600, 0o755, 0o444]))
    return path


def random_repository(box: Sandbox, rng: random.Random, name: str) -> None:
    """Switch to a repository with staged and unstaged edits, stashes, the unmerged branch `spike`, an ignored
    `.env`, and untracked files, links and empty folders under `notes` and `data`."""
    box.project = root = box.home / name
    tracked = [random_file(rng, root / "src") for _ in range(rng.randint(4, 8))]
    (root / ".gitignore").write_text(".env\n")

    def edit(path: Path) -> None:
        path.chmod(rng.choice([0o644, 0o755]))
        path.write_bytes(rng.randbytes(200))

    box.git("init")
    for message in ("First", "Second"):
        edit(rng.choice(tracked))
        box.git("add", "-A")
        box.git("commit", "-m", message)
    box.git("switch", "-c", "spike")
    edit(rng.choice(tracked))
    box.git("commit", "-am", "Try something")
    box.git("switch", "main")
    for number in range(rng.randint(1, 3)):
        edit(rng.choice(tracked))
        box.git("stash", "push", "-m", f"Idea {number}")

    staged, edited, deleted = rng.sample(tracked, 3)
    edit(staged)
    random_file(rng, root / "src")
    box.git("add", "-A")
    edit(rng.choice([staged, edited]))
    edit(edited)
    deleted.chmod(0o644)
    deleted.unlink()
    for folder in (root / "notes", root / "data"):
        files = [random_file(rng, folder) for _ in range(rng.randint(1, 6))]
        (folder / "link").symlink_to(rng.choice([os.path.relpath(files[0], folder), "../src", "nowhere"]))
        (folder / "empty").mkdir(mode=rng.choice([0o755, 0o700]))
    for only_copy in ("notes/ideas.md", "data/app.db", ".env"):
        (root / only_copy).write_bytes(rng.randbytes(100))


def files_of(root: Path) -> dict[str, str]:
    """The kind, mode and content of everything outside `.git`."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = (name for name in folders if name != ".git")
        for path in (Path(folder, name) for name in folders + files):
            if path.is_symlink():
                content = os.readlink(path)
            else:
                content = hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
            found[path.relative_to(root).as_posix()] = f"{stat.filemode(path.lstat().st_mode)} {content}"
    return found


def state_of(box: Sandbox) -> dict[str, str]:
    """The project's files, refs, index and stashes. Fails if an object is missing."""
    box.git("fsck", "--no-dangling", "--no-reflogs")
    return files_of(box.project) | {
        "git: head": box.git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD"),
        "git: refs": box.git("for-each-ref"),
        "git: index": box.git("ls-files", "--stage"),
        "git: stashes": box.git("stash", "list", "--format=%H %gs"),
    }


def stored_files(box: Sandbox, pattern: str = "**/*") -> list[Path]:
    """The files of every project's checkpoints, oldest first within each folder."""
    return sorted(path for path in box.data.glob(f"projects/*/checkpoints/{pattern}") if path.is_file())


def stored_bytes(box: Sandbox) -> int:
    total = 0
    for path in stored_files(box):
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_size
    return total
