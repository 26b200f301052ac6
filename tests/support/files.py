"""Reading and writing test data."""

from __future__ import annotations

import json
from pathlib import Path

from support import Json


def read_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def files_holding(folder: Path, text: str) -> list[str]:
    """The files under `folder` whose bytes include `text`, in any letter case."""
    needle, found = text.lower().encode(), []
    for path in folder.rglob("*"):
        try:
            if path.is_file() and needle in path.read_bytes().lower():
                found.append(str(path.relative_to(folder)))
        except FileNotFoundError:  # The engine took in a spooled event meanwhile.
            continue
    return found
