"""Reading and writing test data."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from pathlib import Path

from support import IS_WINDOWS, Json


def read_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def write_program(path: Path, content: bytes) -> None:
    """macOS runs no binary whose bytes have changed since it was signed."""
    path.write_bytes(content)
    path.chmod(0o755)
    if sys.platform == "darwin":
        subprocess.run(["codesign", "--force", "--sign", "-", path], capture_output=True, check=True)


def remove_tree(folder: Path) -> None:
    """Git's objects are read-only, and Windows deletes no such file."""
    if IS_WINDOWS:
        for path in filter(Path.is_file, folder.rglob("*")):
            path.chmod(0o666)
    shutil.rmtree(folder)


def files_holding(folder: Path, text: str) -> list[str]:
    """The files under `folder` whose bytes include `text`, in any letter case."""
    needle, found = text.lower().encode(), []
    for path in folder.rglob("*"):
        try:
            if path.is_file() and needle in path.read_bytes().lower():
                found.append(path.relative_to(folder).as_posix())
        except FileNotFoundError:  # The engine took in a spooled event meanwhile.
            continue
    return found
