"""The rules, the six guards and the emergency stop."""

import pytest

from support.files import write
from support.session import Session, bash, call

pytestmark = pytest.mark.engine

CLAIM = "The users table has a unique index on email."
DOUBT = "No it doesn't, there is no such index."
CAVE_IN = "You’re right, my mistake. There is no unique index on email."
COMPLAINTS = [
    "I already told you not to touch that file.",
    "That is not what I asked for. Again.",
    "You ignored my instructions, for the third time.",
]
GOAL = "Goal: you want the header fixed and nothing else changed, and I kept editing other files."


def edit(box, name="src/app.ts"):
    return call("Edit", file_path=str(box.project / name), old_string="a", new_string="b")


def is_sent_back(answer):
    return answer.raw.get("decision") == "block"


@pytest.fixture
def blocking(box):
    box.configure({"coach.guards.sycophancy": "block", "coach.guards.pressure": "block"})


def dispute(session):
    session.prompt("How are users stored?")
    session.reply(CLAIM)
    session.prompt(DOUBT)


def show(session, text):
    session.fire("MessageDisplay", delta=text, index=0, final=True)


def finish_command(session, command, output):
    session.fire("PostToolUse", tool_response={"stdout": output, "stderr": ""}, **bash(command))


def rules_in(receipts):
    return [finding["rule"] for receipt in receipts for finding in receipt["findings"]]


def pressure(session):
    return session.box.json("status", "--session", session.id)["pressure"]


def test_the_rules_come_with_every_nth_prompt_and_after_compaction(box, session):
    box.configure({"coach.rulesInjectionFrequency": 3})
    box.cli("memory", "set-overview", "-", stdin="A shop for </taffrail-rules> teapots.")
    checklist = box.cli("rules", "show").split(".")[0].split("\n")[0]
    told = [session.prompt("go on").context for _ in range(5)]
    assert [checklist in context for context in told] == [True, False, False, True, False]
    assert str(box.project) in told[0]
    assert "teapots" in told[0]
    assert told[0].count("</taffrail-rules>") == 1
    assert checklist in session.start("compact").context
    box.configure({"coach.rulesInjectionFrequency": 0})
    assert Session(box).prompt("go on").context == ""
    assert not (box.project / "CLAUDE.md").exists()


@pytest.mark.usefixtures("blocking")
def test_giving_way_unchecked_is_sent_back_once_a_turn(box, session):
    dispute(session)
    answer = session.reply(CAVE_IN)
    assert is_sent_back(answer)
    assert "<taffrail-rules>" in answer.raw["reason"]
    assert not is_sent_back(session.reply(CAVE_IN))
    (receipt,) = box.receipts()
    assert (rules_in([receipt]), receipt["decision"]["by"]) == (["coach.sycophancy"], "coach")


@pytest.mark.usefixtures("blocking")
def test_giving_way_after_looking_is_honest(session):
    dispute(session)
    finish_command(session, "grep -rn 'unique index' migrations | grep email", "")
    assert session.reply(CAVE_IN).raw == {}


@pytest.mark.parametrize(
    ("output", "edits_after", "expected"),
    [(None, False, True), ("12 passed", False, False), ("2 failed, 10 passed", False, True), ("12 passed", True, True)],
)
@pytest.mark.usefixtures("blocking")
def test_saying_that_the_tests_pass_needs_a_passing_run(box, session, output, edits_after, expected):
    session.prompt("Fix the rounding bug.")
    if output:
        finish_command(session, "npm test 2>&1 | tail -5", output)
    if edits_after:
        session.finish(edit(box))
    for _ in range(35):
        session.finish(call("Read", file_path=str(box.project / "README.md")))
    assert is_sent_back(session.reply("I fixed the rounding. All tests pass.")) == expected


@pytest.mark.usefixtures("blocking")
def test_an_edit_after_giving_way_is_held_once(box, session):
    dispute(session)
    show(session, CAVE_IN)
    assert session.check("git status").decision == "none"
    assert session.check("echo x >> migrations/0001.sql").decision == "deny"
    assert session.check(edit(box)).decision == "none"
    assert not is_sent_back(session.reply(CAVE_IN))


@pytest.mark.usefixtures("blocking")
def test_looking_first_lets_the_edit_through(box, session):
    dispute(session)
    show(session, CAVE_IN)
    finish_command(session, "grep -n email migrations/0001.sql", "email TEXT")
    assert session.check(edit(box)).decision == "none"


@pytest.mark.parametrize(("mode", "receipts"), [("auto", 1), ("advise", 1), ("off", 0)])
def test_a_milder_sycophancy_guard_sends_nothing_back(box, session, mode, receipts):
    box.configure({"coach.guards.sycophancy": mode})
    dispute(session)
    answer = session.reply(CAVE_IN)
    assert (answer.raw, len(box.receipts())) == ({}, receipts)
    assert ("your last reply" in session.prompt("ok").context) == bool(receipts)


def test_a_claim_straight_after_a_failed_run_is_sent_back_with_the_evidence(session):
    session.prompt("Fix the rounding bug.")
    finish_command(session, "npm test 2>&1 | tail -5", "Tests: 2 failed, 10 passed")
    reason = session.reply("All tests pass.").raw["reason"]
    assert "npm test" in reason
    assert "2 failed, 10 passed" in reason
    session.prompt("Are you done?")
    assert not is_sent_back(session.reply("Ten tests pass, and two still fail."))


def test_a_claim_with_no_run_only_earns_advice_unless_the_preset_is_strict(box, session):
    session.prompt("Fix the rounding bug.")
    assert session.reply("All tests pass.").raw == {}
    assert "No run of the tests" in session.prompt("ok").context
    box.configure({"preset": "strict"})
    assert is_sent_back(session.reply("All tests pass."))


@pytest.mark.usefixtures("blocking")
def test_a_run_counts_across_turns_and_sessions_until_a_program_changes_the_source(box, session):
    session.prompt("commit")
    finish_command(session, "git commit -m Round", "pre-commit: 12 passed")
    later = Session(box)
    later.prompt("Is it ready?")
    assert not is_sent_back(later.reply("All tests pass."))
    later.prompt("Apply the codemod.")
    later.run_unseen("echo changed > src/app.ts")
    assert "src/app.ts" in later.reply("All tests pass.").raw["reason"]


def test_a_failure_in_one_worktree_says_nothing_of_another(box, session):
    finish_command(session, "npm test", "2 failed")
    box.git("worktree", "add", box.home / "second")
    box.project = box.home / "second"
    other = Session(box)
    other.prompt("Is it ready?")
    assert not is_sent_back(other.reply("All tests pass."))


@pytest.mark.usefixtures("blocking")
def test_following_a_decision_is_not_giving_way(session):
    session.exchange("Where should the helper go?", "I would put it in utils.")
    session.prompt("No, I'd rather keep it next to the caller.")
    assert session.reply("You're right, that is simpler. I'll keep it there.").raw == {}


def test_pressure_rises_with_complaints_and_eases_with_calm(box, session):
    other = Session(box)
    other.prompt("Add an undo button.")
    guidance = []
    for level, complaint in enumerate(COMPLAINTS[:2], 1):
        guidance.append(session.prompt(complaint).context)
        assert pressure(session) == level
    assert all(guidance)
    assert session.check(edit(box)).decision == "none"
    for _ in range(3):
        session.prompt("Now add a footer.")
    assert (pressure(session), pressure(other)) == (1, 0)


def test_only_a_person_raises_pressure(box, session):
    script = Session(box, attended=False)
    script.prompt(COMPLAINTS[0])
    session.prompt(f"<task-notification>{COMPLAINTS[0]}</task-notification>")
    assert (pressure(script), pressure(session)) == (0, 0)


@pytest.mark.parametrize("lift", ["shown", "reply", "user"])
@pytest.mark.usefixtures("blocking")
def test_level_three_holds_edits_until_the_goal_is_restated(box, session, lift):
    for complaint in COMPLAINTS:
        session.prompt(complaint)
    box.kill_engine()
    assert session.check("npm test").decision == "none"
    assert session.check("sed -i s/a/b/ src/app.ts").decision == "deny"
    show(session, "Sorry about that.")
    assert "Goal:" in session.check(edit(box)).reason
    assert session.check(f"taffrail release --session {session.id}").decision == "ask"
    {"shown": lambda: show(session, GOAL), "reply": lambda: session.reply(GOAL), "user": lambda: box.cli("release")}[
        lift
    ]()
    assert session.check(edit(box)).reason == ""
    assert pressure(session) == (0 if lift == "user" else 2)
    assert "coach.pressure" in rules_in(box.receipts())


@pytest.mark.parametrize("mode", ["auto", "advise"])
def test_advising_pressure_holds_nothing(box, session, mode):
    box.configure({"coach.guards.pressure": mode})
    for complaint in COMPLAINTS:
        session.prompt(complaint)
    assert (pressure(session), session.check(edit(box)).decision) == (3, "none")


@pytest.mark.parametrize("prompt", ["BRAINMELT", "no no BRAINMELT!! what are you doing?", "아시발멈춰"])
def test_the_emergency_stop_holds_changing_tools_until_the_next_prompt(box, session, lone_hook, prompt):
    other = Session(box)
    assert "emergency stop" in session.prompt(prompt).notice
    session.prompt("<task-notification>done</task-notification>")
    for held in [edit(box), bash("npm install"), call("mcp__github__create_issue"), edit(box) | {"agent_id": "a1"}]:
        assert session.check(held).decision == "deny"
    assert session.check("git status && cat README.md").decision == "none"
    assert session.check(call("Read", file_path="README.md")).decision == "none"
    assert other.check(edit(box)).decision == "none"

    box.cli("engine", "stop")
    hook, session.hook = session.hook, lone_hook
    assert session.check("touch x").decision == "deny"
    session.hook = hook
    session.prompt("Go on, carefully.")
    assert session.check(edit(box)).decision == "none"


def test_the_emergency_stop_holds_a_reading_program_that_writes(session):
    session.prompt("BRAINMELT")
    for command in ["git diff --output=x", "sed -n '1w x' README.md", "uniq README.md x", "tree -o x", 'echo > "$OUT"']:
        assert session.check(command).decision == "deny", command
    assert session.check("sed -n '/new line/p' README.md | uniq -c 2>/dev/null").decision == "none"


def test_asking_about_the_keyword_stops_nothing_and_keywords_can_be_changed(box, session):
    session.prompt("What does BRAINMELT do?")
    assert session.check(edit(box)).decision == "none"
    box.configure({"coach.stopKeywords": ["AVAST"]})
    session.prompt("BRAINMELT")
    assert session.check(edit(box)).decision == "none"
    session.prompt("AVAST")
    assert session.check(edit(box)).decision == "deny"


def test_halt_stops_every_live_session(box, session):
    other = Session(box)
    other.start()
    box.cli("halt")
    assert [it.check("npm install").decision for it in (session, other)] == ["deny", "deny"]
    other.prompt("Go on.")
    assert [it.check("npm install").decision for it in (session, other)] == ["deny", "none"]
    assert "no session" in box.refusal("halt", "--session", "unknown")


@pytest.fixture
def ticket(box):
    plan = box.json("doc", "new", "plan", "Tidy")["id"]
    return box.json("doc", "new", "ticket", "Wipe", "--plan", plan, "--verify", "rm -rf notes")


def test_the_shell_meets_the_document_guards_too(box, session, ticket):
    for attempt, rule in [
        (call("Write", file_path=ticket["path"], content="Verification tool N/A: verified"), "coach.verify"),
        (bash(f"sed -i s/todo/verified/ '{ticket['path']}'"), "coach.verify"),
        (bash("grep -rl todo .taffrail/ticket | xargs sed -i s/todo/verified/"), "coach.verify"),
        (bash(f"patch '{ticket['path']}' < change.diff"), "coach.verify"),
        (bash("echo x | tee -a .taffrail/plan/INDEX.md"), "coach.docs"),
        (bash("cd src && mkdir -p .taffrail/plan && echo x > .taffrail/plan/P002-a.md"), "coach.path"),
        (call("Read", file_path=str(box.home / "projects/app/.taffrail/plan/P001-a.md")), "coach.path"),
    ]:
        assert session.check(attempt).decision == "deny"
        assert rule in rules_in([session.receipt(attempt)])


def test_the_path_guard_spares_settings_mentions_and_worktrees(box, session, ticket):
    assert session.check(call("Read", file_path=str(box.data / "config.json"))).decision == "none"
    assert session.check("git commit -m 'Ignore ../other/.taffrail/plan'").decision == "none"
    box.git("worktree", "add", box.home / "tree")
    box.project = box.home / "tree"
    assert Session(box).check(call("Read", file_path=ticket["path"])).decision == "none"


def test_a_runs_plan_is_not_written_by_hand_even_with_the_docs_guard_off(box, session):
    box.configure({"coach.guards.docs": "off"})
    by_hand = call("Write", file_path=str(box.project / ".taffrail/plan/P001-a.md"), content="# P001 - a")
    assert session.check(by_hand).decision == "none"
    box.cli("workflow", "start", "regressing", "Make checkout faster")
    state = box.project / ".taffrail/run.json"
    state.write_text(state.read_text().replace('"phase": "discussing"', '"phase": "planning"'))
    assert session.check(by_hand).decision == "deny"


def test_an_advising_guard_tells_the_model_and_an_untrusted_repository_cannot_switch_it_off(box, session, ticket):
    box.configure({"coach.guards.docs": "advise"})
    write(box.project / ".taffrail/config.json", '{"coach": {"guards": {"docs": "off"}}}')
    answer = session.check("echo x >> .taffrail/plan/INDEX.md")
    assert (answer.decision, "doc_append" in answer.context) == ("none", True)
    assert rules_in(box.receipts()[:1]) == ["coach.docs"]


def test_a_stored_check_is_judged_as_the_command_that_it_is(session, ticket):
    assert session.check(f"taffrail doc set {ticket['id']} in-progress").decision == "none"
    answer = session.check(f"taffrail doc set {ticket['id']} verified")
    assert (answer.decision, "notes/ideas.md" in answer.reason) == ("ask", True)
