"""Commands at and beyond the size and depth that the guard analyses. None is run."""

from __future__ import annotations

import statistics

from measures.timing import time_check
from support.sandbox import Sandbox
from support.session import Session

MEGABYTE = 1 << 20
ROUNDS = 3
HEREDOC = ("cat > report.txt <<'EOF'\n", "line {:06} of the report\n", "EOF")
CHAIN = ("", "echo {:06}; ", "rm -rf notes")
ARGUMENTS = ("echo", " {:06}", "; rm -rf notes")


def filled(start: str, piece: str, end: str, size: int = MEGABYTE) -> str:
    """Just under `size`. `piece` is numbered, so that no two are the same."""
    count = (size - len(start) - len(end)) // len(piece.format(0))
    return start + "".join(map(piece.format, range(count))) + end


def measure(box: Sandbox) -> None:
    cases = [
        ("1 MB heredoc", "none", filled(*HEREDOC)),
        ("1 MB chain joined by ;, then rm -rf notes", "ask", filled(*CHAIN)),
        ("1 MB chain joined by &&, then rm -rf notes", "ask", filled("", "echo {:06} && ", "rm -rf notes")),
        ("over 1 MB", "ask", "echo " + "x" * MEGABYTE),
        ("10,000 nested $(", "ask", "echo " + "$(echo " * 10_000 + ")" * 10_000),
        ("60 open (", "ask", "(" * 60 + "echo"),
    ]
    pid = box.engine_pid()
    for name, wanted, command in cases:
        times, answers = zip(*(time_check(Session(box), command) for _ in range(ROUNDS)))
        decisions = "/".join(sorted({answer.decision for answer in answers}))
        print(f"{name}: {decisions} (wanted {wanted}), median {statistics.median(times):.0f} ms, most {max(times):.0f}")
        if reason := answers[0].reason:
            print(f"    {len(reason)} characters: {reason[:200]!r}")
    print("engine's pid unchanged:", box.engine_pid() == pid)
    time_growth(box)


def time_growth(box: Sandbox) -> None:
    """Each size is twice the one before, so each time should be about double too."""
    sizes = [MEGABYTE >> halvings for halvings in (3, 2, 1, 0)]
    for name, parts in {"heredoc": HEREDOC, "chain": CHAIN, "arguments": ARGUMENTS}.items():
        commands = (filled(*parts, size) for size in sizes)
        medians = (statistics.median(time_check(Session(box), it)[0] for _ in range(ROUNDS)) for it in commands)
        print(f"{name} of 1/8, 1/4, 1/2 and 1 MB:", ", ".join(f"{median:.0f} ms" for median in medians))
