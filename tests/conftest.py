"""Fixtures of the end-to-end suite. `TAFFRAIL_BIN` names the folder with the binaries under test."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest

from support import EXE, IS_LINUX, IS_WINDOWS, REPOSITORY
from support.claude import Claude
from support.desktop import Desktop, private_desktop
from support.faults import without_models
from support.sandbox import Sandbox, sandbox
from support.session import Session

SUITES = {"engine", "claude", "agents", "desktop", "window"}
SYSTEMS = {"linux": IS_LINUX, "posix": not IS_WINDOWS}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Suites are run by mark, so a test with none would never run."""
    for item in items:
        if len(SUITES.intersection(mark.name for mark in item.iter_markers())) != 1:
            raise pytest.UsageError(f"{item.nodeid} needs exactly one of the marks {sorted(SUITES)}")
        for system, is_this_one in SYSTEMS.items():
            if item.get_closest_marker(system) and not is_this_one:
                item.add_marker(pytest.mark.skip(reason=f"needs {system}"))


@pytest.fixture(scope="session")
def binaries() -> Path:
    """Also downloads the models, once."""
    folder = Path(os.environ.get("TAFFRAIL_BIN", REPOSITORY / "target/debug")).resolve()
    with sandbox(folder) as first:
        assert first.json("engine", "wait")["models"] == {"state": "ready"}
    return folder


@pytest.fixture
def box(binaries: Path) -> Iterator[Sandbox]:
    """A cold machine. The first command or hook starts the engine."""
    with sandbox(binaries) as made:
        yield made
        assert "panicked" not in made.log()


@pytest.fixture
def session(box: Sandbox) -> Session:
    """An attended session that has started."""
    started = Session(box)
    started.start()
    return started


@pytest.fixture
def agent(box: Sandbox) -> Session:
    """The same in its first turn, and with no models to load."""
    started = Session(without_models(box))
    started.start()
    started.prompt("Tidy the project up.")
    return started


@pytest.fixture
def unattended(box: Sandbox) -> Session:
    """An unattended session whose risky calls wait for a reviewer."""
    box.connect_reviewer()
    return Session(box, attended=False)


@pytest.fixture
def lone_hook(box: Sandbox) -> Path:
    """A hook that cannot start an engine, because no `taffrail` is beside it."""
    (box.home / "alone").mkdir()
    return Path(shutil.copy(box.binaries / f"taffrail-hook{EXE}", box.home / "alone"))


@pytest.fixture
def claude(box: Sandbox) -> Claude:
    """Claude Code, connected to Taffrail as a user would connect it."""
    made = Claude(box)
    box.cli("setup")
    box.settle()
    return made


@pytest.fixture(scope="session")
def desktop() -> Iterator[Desktop]:
    """Add `desktop.env` to `box.env` before starting the app with `box.spawn`."""
    with private_desktop() as made:
        yield made
