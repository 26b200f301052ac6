"""What the end-to-end tests use to drive Taffrail as a user, a desktop and Claude Code would."""

import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

TESTS = Path(__file__).resolve().parent.parent
REPOSITORY = TESTS.parent

IS_LINUX, IS_WINDOWS = sys.platform == "linux", sys.platform == "win32"
EXE = ".exe" if IS_WINDOWS else ""
# For a shell command, where a backslash would be an escape.
PYTHON = Path(sys.executable).as_posix()
