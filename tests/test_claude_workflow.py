"""Each workflow in the real Claude Code. Scripted commands really run, on the sandbox's files."""

import pytest

from support.claude import TOOL_PREFIX
from support.scripted_model import say, shell, use

pytestmark = pytest.mark.claude

TOOLS = [
    TOOL_PREFIX + name for name in ("workflow_start", "workflow_advance", "doc_new", "doc_append", "doc_set_status")
]
ANCHOR = ["There is a greeting", "It names the world", "Nothing else changes"]
CHECK = {"command": "sh greet.sh", "expect": "Hello, world", "prediction": "It greets the world."}
FEEDBACK = "The greeting names nobody, because the script stops after one word."
ARGUMENT = "The check passes. Every anchor item holds. Another cycle would gain nothing."


def tool(name, **arguments):
    return use(TOOL_PREFIX + name, **arguments)


def cycle(plan, greeting):
    """From planning to the end of execution."""
    ticket, results = f"{plan}_T001", ("Analysis Results", "Review Results", "Intent Check")
    return [
        tool("doc_new", kind="plan", title="Greet"),
        *(tool("doc_append", id=plan, section=section, text="One script is enough.") for section in results),
        tool("workflow_advance"),
        tool("doc_new", kind="ticket", title="Write the script", plan=plan, checks=[CHECK]),
        tool("workflow_advance"),
        tool("doc_set_status", id=ticket, status="in-progress"),
        shell(f"echo 'printf \"{greeting}\"' >> greet.sh"),
        tool("doc_set_status", id=ticket, status="done"),
        shell(f"taffrail doc set {ticket} verified"),
        tool("workflow_advance"),
    ]


def test_two_cycles_from_start_to_conclusion(box, claude):
    results = claude.play(
        "Write a greeting script, and improve it in cycles until it is right.",
        use("ToolSearch", query=f"select:{','.join(TOOLS)}"),
        tool("workflow_start", kind="regressing", goal="Greet the world"),
        tool("workflow_advance", anchor=ANCHOR),
        *cycle("P001", "Hello"),
        tool("doc_set_status", id="P001_T001", status="verified"),
        tool("workflow_advance", note=ARGUMENT, converged=True),
        tool("workflow_advance", note=FEEDBACK),
        *cycle("P002", ", world"),
        tool("workflow_advance", note=ARGUMENT, converged=True),
        say("The run has converged."),
        allow=("Bash", *TOOLS),
    )
    heard = "\n".join(results)
    assert "P001_T001 is not verified" in heard
    assert "only its checks can verify a ticket" in heard
    assert "cannot have converged" in heard
    assert "P002_T001 is verified" in heard

    work = box.json("doc", "list")
    assert (work["run"]["ended"], work["run"]["cycle"]) == ("converged", 2)
    assert {document["id"]: document["status"] for document in work["documents"]} == {
        "D001": "concluded",
        "P001": "abandoned",
        "P002": "done",
        "P001_T001": "done",
        "P002_T001": "verified",
    }
    assert FEEDBACK in box.cli("doc", "show", "P002")
    assert "converged after 2 cycles" in box.cli("doc", "show", "D001")


@pytest.mark.parametrize(("kind", "before", "between", "after"), [("light", 0, 0, 0), ("reviewed", 3, 2, 2)])
def test_a_single_pass_ends_only_once_its_check_has_passed(box, claude, kind, before, between, after):
    understanding = [tool("workflow_advance", anchor=ANCHOR)] if kind == "reviewed" else []
    results = claude.play(
        "Write a greeting script.",
        use("ToolSearch", query=f"select:{','.join(TOOLS)}"),
        tool("workflow_start", kind=kind, goal="Greet the world"),
        *understanding,
        *(tool("workflow_advance", note="Nothing is amiss.") for _ in range(before)),
        tool("workflow_advance", note="One script is enough.", checks=[CHECK]),
        *(tool("workflow_advance", note="Nothing is amiss.") for _ in range(between)),
        shell("echo 'echo Hello, world' > greet.sh"),
        tool("workflow_advance", note="The script is written."),
        tool("workflow_advance", note="It should work."),
        shell("taffrail doc verify D001"),
        *(tool("workflow_advance", note="It greets the world.") for _ in range(after + 1)),
        say("The script greets the world."),
        allow=("Bash", *TOOLS),
    )
    assert "\n".join(results).count("has not passed since") == 1
    assert box.json("doc", "list")["run"]["ended"] == "completed"
