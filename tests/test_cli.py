"""What every command has in common: help, completions, the man page, terminals and pipes."""

import contextlib
import os
import re
import struct

import pytest

from support import REPOSITORY
from support.files import write

pytestmark = pytest.mark.engine

ESCAPE = "\x1b["
COMMANDS = re.findall(r"^## (.+)", (REPOSITORY / "docs/commands.md").read_text(), re.MULTILINE)


def in_terminal(box, *args, env=None):
    """Yields all that the command has drawn so far, each time that it draws more."""
    import fcntl  # Windows has neither.
    import termios

    screen, terminal = os.openpty()
    box.cleanup.callback(os.close, screen)
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
    box.spawn([box.binaries / "taffrail", *args], {"TERM": "xterm", **(env or {})}, stdout=terminal, stderr=terminal)
    os.close(terminal)
    drawn = b""
    with contextlib.suppress(OSError):  # Linux reports the end of a terminal's output as an error.
        while chunk := os.read(screen, 1 << 16):
            drawn += chunk
            yield drawn.decode(errors="replace")


def test_every_commands_help_has_an_example_of_it(box):
    assert len(COMMANDS) > 100
    for command in COMMANDS:
        assert f"taffrail {command}" in box.cli(*command.split(), "--help").partition("\nExamples:\n")[2], command


@pytest.mark.posix
def test_help_is_styled_only_in_a_terminal_that_allows_it(box):
    assert ESCAPE in list(in_terminal(box, "undo", "--help"))[-1]
    plain = list(in_terminal(box, "undo", "--help", env={"NO_COLOR": "1"}))[-1]
    assert "Examples:" in plain
    assert ESCAPE not in plain + box.cli("undo", "--help")


@pytest.mark.posix
def test_long_work_shows_progress_in_a_terminal_and_none_in_a_pipe(box):
    box.cli("doc", "new", "plan", "Wait")
    check = "sleep 1; until [ -e go ]; do sleep 0.1; done"
    box.cli("doc", "new", "ticket", "Wait", "--plan", "P001", "--verify", check, "--timeout", 90)
    for drawn in in_terminal(box, "doc", "verify"):
        if "Checking" in drawn:
            write(box.project / "go", "")
    assert "1 of 1 check passed" in drawn
    piped = box.attempt("doc", "verify")
    assert (piped.returncode, piped.stderr) == (0, "")


def test_bash_completes_commands_and_options(box):
    def complete(*words):
        script = f"{box.cli('completions', 'bash')}\nCOMP_WORDS=(taffrail {' '.join(words)})"
        script += f"; COMP_CWORD={len(words)}; _taffrail taffrail {words[-1]} {words[-2]}; echo ${{COMPREPLY[@]}}"
        return box.run(["bash"], script).stdout.split()

    assert complete("memory", "sea") == ["search"]
    assert complete("memory", "search", "--de") == ["--deep"]
    for shell in ("zsh", "fish", "powershell", "elvish"):
        assert "trust-repo" in box.cli("completions", shell)
    assert not box.data.exists()


def test_the_man_page_covers_every_command(box):
    page = box.cli("man")
    assert ".TH taffrail 1" in page
    assert [command for command in COMMANDS if f'.SS "taffrail {command}"' not in page] == []


def test_a_failure_says_what_to_do_next(box):
    for command, step in [
        ("engine status", "taffrail engine start"),
        ("memroy", "'memory'"),
        ("config get colour", "taffrail config show"),
        ("approvals explain 1", "taffrail approvals list"),
        ("memory clear", "--yes"),
        ("check", "--session"),
        ("mcp --project missing", "whole path"),
    ]:
        assert step in box.refusal(*command.split()), command
    homeless = box.run([box.binaries / "taffrail", "status"], env={"TAFFRAIL_HOME": str(box.project / "README.md")})
    assert "taffrail doctor" in homeless.stderr
