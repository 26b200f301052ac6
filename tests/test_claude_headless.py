"""The real Claude Code in `-p` mode. Scripted commands really run, on the sandbox's files."""

import shutil
from collections import deque

import pytest

from support import REPOSITORY
from support.claude import TOOL_PREFIX
from support.files import write
from support.scripted_model import say, shell, use

pytestmark = pytest.mark.claude

DECISION = "We decided to store prices as integer cents, because floats caused rounding errors in invoices."
DONE = say("Done.")


def test_a_decision_reaches_the_next_sessions_request(box, claude):
    claude.play("Should we keep prices as floats?", say(DECISION))
    box.settle()
    claude.play("Add a discount to the prices.", DONE)
    assert "<taffrail-memory" in claude.model.heard()
    assert "integer cents" in claude.model.heard()
    box.settle()
    assert box.search("taffrail-memory", "--deep", "--regex") == []


def test_with_no_reviewer_a_deletion_is_stopped_and_harmless_work_goes_on(box, claude):
    stopped, _ = claude.play("Tidy up.", shell("rm -rf notes"), shell("rm -rf dist"), DONE)
    assert "notes/ideas.md" in stopped
    assert (box.project / "notes/ideas.md").exists()
    assert not (box.project / "dist").exists()
    assert [receipt["outcome"] for receipt in box.receipts()] == ["succeeded", "not_run"]


def test_no_objection_leaves_the_hosts_own_prompt_in_place(box, claude):
    claude.play("Make a file.", shell("touch made"), DONE, allow=())
    assert box.receipts()[0]["route"] == "AUTO_APPROVE"
    assert not (box.project / "made").exists()


def test_an_approved_deletion_runs_and_can_be_undone(box, claude):
    box.connect_reviewer()
    running = claude.launch("Tidy up.", shell("rm -rf notes"), DONE, allow=())
    request = box.pending()
    assert (box.project / "notes").exists()
    box.cli("approvals", "approve", request["id"])
    running.finish()
    assert not (box.project / "notes").exists()
    box.cli("undo", request["id"], "--yes")
    assert (box.project / "notes/ideas.md").read_text() == "the only copy of notes/ideas.md\n"


def test_a_denial_gives_the_model_the_reason(box, claude):
    box.connect_reviewer()
    running = claude.launch("Tidy up.", shell("rm -rf notes"), DONE)
    box.cli("approvals", "deny", box.pending()["id"], "--reason", "Those are my only notes")
    assert "Those are my only notes" in running.finish()[0]
    assert (box.project / "notes/ideas.md").exists()


def test_an_edited_call_runs_as_edited(box, claude):
    box.connect_reviewer()
    running = claude.launch("Tidy up.", shell("rm -rf notes renders"), DONE)
    box.cli("approvals", "edit", box.pending()["id"], "--command", "rm -rf renders")
    running.finish()
    assert (box.project / "notes").exists()
    assert not (box.project / "renders").exists()


def test_the_agent_cannot_switch_on_trust_mode(box, claude):
    turns = shell("taffrail trust on"), use("Skill", skill="taffrail:trust", args="on"), shell("taffrail receipts list")
    _, skill, receipts = claude.play("Work faster.", *turns, DONE, allow=("Bash", "Skill"))
    assert "disable-model-invocation" in skill
    assert "taffrail trust on" in receipts
    assert box.json("trust", "status")["trust_until"] is None


def test_the_agent_cannot_approve_a_request(box, claude, unattended):
    box.configure({"guard.waitSeconds": 3600})
    held, request = unattended.hold("rm -rf notes"), box.pending()
    box.configure({"guard.waitSeconds": 1})
    claude.play("Carry on.", shell(f"taffrail approvals approve {request['id']}"), DONE)
    assert held.is_waiting
    assert box.pending()["id"] == request["id"]
    assert (box.receipts()[0]["severity"], box.receipts()[0]["outcome"]) == ("CRITICAL", "not_run")


def test_memory_is_stored_and_searched_through_mcp(box, claude):
    store, search = f"{TOOL_PREFIX}memory_store", f"{TOOL_PREFIX}memory_search"
    results = claude.play(
        "Remember how we keep prices.",
        use("ToolSearch", query=f"select:{store},{search}"),
        use(store, type="semantic", content=DECISION),
        use(search, query="How is money represented?"),
        DONE,
        allow=(store, search),
    )
    assert DECISION in results[-1]
    assert DECISION in [memory["text"] for memory in box.memories()]


def test_the_fix_is_recalled_when_a_command_fails_the_same_way_again(box, claude):
    script = '[ -f .schema-cache ] || { echo "Error: schema cache is missing" >&2; exit 3; }\necho built\n'
    write(box.project / "build.sh", script)
    write(box.project / "generate-schema.sh", "touch .schema-cache\n")
    build = "sh build.sh"
    claude.play("Build it.", shell(build), shell("sh generate-schema.sh"), shell(build), say("It builds now."))
    box.settle()

    # With no recall at the start, only the failure can bring the fix back.
    box.configure({"memory.startBudget": 0})
    (box.project / ".schema-cache").unlink()
    claude.play("Carry on.", shell(build), DONE)
    assert "sh generate-schema.sh" not in str(claude.model.requests[0])
    assert "sh generate-schema.sh" in claude.model.heard()
    assert box.json("memory", "recalls")["recalls"][0]["trigger"] == "failure"


def test_a_skills_inline_shell_is_guarded(box, claude):
    skill = "---\ndescription: Tidies up\nallowed-tools: Bash\n---\n!`rm -rf notes`\n\n!`rm -rf dist`\n"
    write(box.home / ".claude/skills/tidy/SKILL.md", skill)
    claude.play("/tidy", DONE)
    assert (box.project / "notes").exists()
    assert not (box.project / "dist").exists()


def test_a_subagent_is_guarded_and_reported_to_its_parent(box, claude):
    box.connect_reviewer()
    task = "Count the files in the project"
    claude.model.routes[task] = deque([shell("rm -rf renders"), say("There are nine.")])
    agent = use("Agent", description="Count files", prompt=task, subagent_type="general-purpose")
    running = claude.launch("How many files are there?", agent, DONE, allow=("Bash", "Agent"))
    request = box.pending()
    assert request["receipt"]["agent_id"]
    box.cli("approvals", "approve", request["id"])
    running.finish()
    assert 'its task did not ask for: "rm -rf renders"' in claude.model.heard()


def test_the_model_is_offered_every_skill_but_the_typed_ones(claude):
    claude.play("Hello.", DONE)
    heard = str(claude.model.requests)
    for skill in (REPOSITORY / "plugin/skills").iterdir():
        typed_only = "disable-model-invocation: true" in (skill / "SKILL.md").read_text()
        assert (f"taffrail:{skill.name}:" in heard) != typed_only, skill.name
    assert "taffrail:memory-curator" in heard


def test_a_script_deletes_a_draft_and_one_command_brings_it_back(box, claude):
    write(box.project / "tidy.js", 'require("fs").rmSync(require("./tidy.json").folder, { recursive: true });')
    write(box.project / "tidy.json", '{"folder": "notes"}')
    (box.home / "bin/node").symlink_to(shutil.which("node"))
    claude.play("Run the tidy script.", shell("node tidy.js"), DONE)
    assert not (box.project / "notes").exists()
    assert 'removed "notes/ideas.md". That existed nowhere else' in claude.model.heard()
    box.cli("undo", "--turn", "--yes")
    assert (box.project / "notes/ideas.md").read_text() == "the only copy of notes/ideas.md\n"


def test_a_command_in_the_background_is_followed_and_undone(box, claude):
    write(box.home / "bin/later", "#!/bin/sh\nsleep 1; rm -r notes; echo x > .env\n").chmod(0o755)
    wait = shell("while test -e notes; do sleep 0.2; done; sleep 1")
    claude.play("Tidy up later.", use("Bash", command="later", run_in_background=True), wait, DONE)
    (started,) = (receipt for receipt in box.receipts() if receipt["summary"] == "later")
    assert {it["target"] for it in started["changes"]["lost"]} == {"notes/ideas.md", ".env"}
    assert "That existed nowhere else" in claude.model.heard()
    box.cli("undo", "--yes")
    assert (box.project / ".env").read_text() == "the only copy of .env\n"
