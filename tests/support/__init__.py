"""What the end-to-end tests use to drive Taffrail as a user, a desktop and Claude Code would."""

from pathlib import Path
from typing import Any

Json = dict[str, Any]

TESTS = Path(__file__).resolve().parent.parent
REPOSITORY = TESTS.parent
