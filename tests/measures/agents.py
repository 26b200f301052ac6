"""A call that only reads, through each other agent's adapter. OpenCode's plugin starts the same process."""

from __future__ import annotations

from measures.timing import Stopwatch
from support.agent_events import NAMES, before_call
from support.sandbox import Sandbox
from support.session import Session

ROUNDS = 100


def measure(box: Sandbox) -> None:
    watch, session = Stopwatch(box), Session(box)
    session.start()
    for number in range(ROUNDS):
        watch.run("/bin/true", ["/bin/true"], {}, {})
        for agent in NAMES:
            command = {"command": f"git diff src/f{number}.ts | head -50 && grep -rn retry src"}
            watch.run(agent, [session.hook, agent], before_call(box, agent, command, session_id=agent), {})
    for agent in NAMES:
        watch.report(agent, "/bin/true")
