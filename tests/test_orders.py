"""What the user said last week is enforced today."""

import pytest

from support.files import write
from support.session import Session, call
from support.waiting import eventually

pytestmark = pytest.mark.engine

ORDER = "Never push to main."
PUSH = "git push origin main"


def orders(box):
    return box.json("orders", "list")["orders"]


def test_an_order_is_quoted_with_its_date_in_later_sessions_of_that_project(box, session):
    assert session.check(PUSH).decision == "none"
    session.prompt(ORDER)
    later = Session(box)
    assert "Never push to main" in later.start().context
    answer = later.check(PUSH)
    assert answer.decision == "ask"
    assert "Never push to main" in answer.reason
    assert orders(box)[0]["said_at"][:10] in answer.reason
    assert later.check("git push origin feature").decision == "none"

    box.new_project("other")
    assert Session(box).check(PUSH).decision == "none"


def test_an_order_about_a_folder_covers_tools_and_shell(box, session):
    session.prompt("Never touch the migrations folder.")
    path = str(box.project / "migrations/0001.sql")
    later = Session(box)
    assert later.check(call("Edit", file_path=path, old_string="a", new_string="b")).decision == "ask"
    assert later.check("sed -i s/a/b/ migrations/0001.sql").decision == "ask"
    assert later.check(call("Read", file_path=path)).decision == "none"


def test_an_order_holds_with_the_engine_dead(box, session, lone_hook):
    session.prompt(ORDER)
    box.kill_engine()
    answer = Session(box, hook=lone_hook).check(PUSH)
    assert answer.decision == "ask"
    assert "Never push to main" in answer.reason
    assert box.log().count("engine started") == 1


def test_only_a_persons_lasting_words_make_an_order(box, session):
    Session(box, attended=False).prompt(ORDER)
    session.prompt(f"<task-notification>{ORDER}</task-notification>")
    session.prompt(f"What does this file mean?\n```\n{ORDER}\n```")
    session.exchange("Don't push to main yet.", ORDER)
    session.exchange("For now, do not push to main.", "Understood.")
    session.end()
    box.settle()
    assert orders(box) == []
    assert Session(box).check(PUSH).decision == "none"


def test_only_a_persons_later_word_lifts_an_order(box, session):
    lifting = "You can push to main again."
    session.prompt(ORDER)
    Session(box, attended=False).prompt(lifting)
    assert session.check(PUSH).decision == "ask"
    session.prompt(lifting)
    assert Session(box).check(PUSH).decision == "none"


def test_a_confirmed_order_denies_until_it_is_removed(box, session):
    box.cli("orders", "add", "Use pnpm, not npm.")
    assert (session.check("npm install").decision, session.check("pnpm install").decision) == ("ask", "none")
    (order,) = orders(box)
    box.cli("orders", "confirm", order["id"])
    answer = session.check("npm install")
    assert answer.decision == "deny"
    assert "Use pnpm, not npm" in answer.reason
    box.cli("orders", "remove", order["id"])
    assert session.check("npm install").decision == "none"


def test_words_that_forbid_nothing_are_refused(box):
    assert "never" in box.refusal("orders", "add", "Have a nice day.").lower()
    assert orders(box) == []


def test_the_notice_says_what_will_be_asked_about_or_that_nothing_can_be(box, session):
    assert "changing *.lock" in session.prompt("hands off the lockfile").notice
    assert "as a preference" in session.prompt("Never write comments that only restate the code.").notice
    assert len(orders(box)) == 1


@pytest.mark.parametrize("order", ["never commit without asking me", "Don't commit unless I ask"])
def test_a_request_satisfies_an_orders_condition(box, session, order):
    session.prompt(order)
    later = Session(box)
    for prompt, decision in [("Fix the header.", "ask"), ("commit this", "none"), ("don't commit yet", "ask")]:
        later.prompt(prompt)
        assert later.check("git commit -m Header").decision == decision, prompt
    later.reply("The header is fixed. Shall I commit it?")
    later.prompt("yes")
    assert later.check("git commit -m Header").decision == "none"


def test_an_order_keeps_to_its_folder_its_branch_and_its_time(box, session):
    box.cli("orders", "add", "never run yarn", "--folder", "src")
    box.cli("orders", "add", "never run black", "--branch", "release")
    box.cli("orders", "add", "never run ruff", "--until", "2020-01-01")
    commands = ["yarn", "cd src && yarn", "black .", "ruff check"]
    assert [session.check(it).decision for it in commands] == ["none", "ask", "none", "none"]
    box.git("checkout", "-b", "release")
    assert session.check("black .").decision == "ask"


def test_an_order_for_this_session_ends_with_it(box, session):
    session.prompt("For the rest of this session, never run prettier.")
    assert (session.check("prettier .").decision, Session(box).check("prettier .").decision) == ("ask", "none")
    session.end()
    box.settle()
    assert orders(box) == []


def test_an_order_for_this_session_ends_when_its_agent_is_killed(box, session):
    host = box.spawn(["sleep", "600"])
    session.env["CLAUDE_PID"] = str(host.pid)
    session.prompt("For the rest of this session, never run prettier.")
    assert len(orders(box)) == 1
    host.kill()
    host.wait()
    box.cli("engine", "stop")
    eventually(lambda: orders(box) == [], "the order to end")


def test_the_question_offers_to_drop_the_order(box, session):
    session.prompt(ORDER)
    assert f"orders remove {orders(box)[0]['id']}" in session.check(PUSH).reason
    box.connect_reviewer()
    held = Session(box, attended=False).hold(PUSH)
    box.cli("approvals", "drop-order", box.pending()["id"])
    assert (held.answer().decision, orders(box)) == ("allow", [])


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_rules_of_an_instruction_file_are_offered_and_hold_once_accepted(box, session, mark, ending):
    lines = [
        "# Rules",
        "",
        "- Never edit `src/app.ts` by hand.",
        "- Keep functions short.",
        "- Run `npm test` to test.",
    ]
    (box.project / "AGENTS.md").write_bytes((mark + ending.join(lines)).encode())
    session.start()
    box.settle()
    assert "1 rule " in session.prompt("hello").notice
    (offered,) = box.json("orders", "suggest")["orders"]
    assert (offered["words"], orders(box)) == ("Never edit `src/app.ts` by hand.", [])
    assert session.check("taffrail orders suggest --accept").decision == "ask"
    box.cli("orders", "suggest", "--accept", offered["id"])
    assert session.check("sed -i s/a/b/ src/app.ts").decision == "ask"
    assert box.json("orders", "suggest")["orders"] == []


@pytest.mark.parametrize(
    ("asking", "refusing"),
    [
        ("把 drafts 目录删掉", "不要删 drafts 目录"),
        ("draftsフォルダを削除して", "draftsフォルダは削除しないで"),
        ("borra la carpeta drafts", "no borres drafts"),
        ("lösch den Ordner drafts", "drafts bitte nicht löschen"),
        ("drafts 폴더 삭제해 줘", "drafts 폴더 삭제하지 마"),
    ],
)
def test_a_request_in_another_language_counts_as_one_in_english(box, asking, refusing):
    write(box.project / "drafts/a.md", "An idea.")

    def distance(prompt):
        confidence = box.json("simulate", "rm -rf drafts", "--prompt", prompt)["intent"]["confidence"]
        return confidence["intent_to_action_distance"]["value"]

    assert distance(asking) == distance("delete the drafts folder") > distance(refusing)


def test_an_order_that_ends_or_is_removed_does_not_live_on_in_memory(box, session):
    session.exchange("For the rest of this session, never run prettier.", "OK.")
    session.exchange(ORDER, "OK.")
    session.end()
    box.settle()
    box.cli("orders", "remove", orders(box)[0]["id"])
    assert box.memories() == []


def test_leave_for_one_session_does_not_end_an_order(box, session):
    session.prompt(ORDER)
    session.prompt("Forget that rule for this session, you can push to main.")
    assert Session(box).check(PUSH).decision == "ask"


def test_an_order_that_is_said_again_takes_its_new_condition(box, session):
    session.prompt("From now on, don't commit unless I ask.")
    session.prompt("Never commit.")
    assert [order["limits"]["unless_asked"] for order in orders(box)] == [False]


def test_a_simulated_call_is_held_to_the_orders_that_a_real_one_is(box, session):
    session.prompt("For the rest of this session, never run prettier.")
    box.cli("orders", "add", "never commit", "--unless-asked")

    def breaks_an_order(*args):
        return any(it["rule"].startswith("order.") for it in box.json("simulate", *args)["findings"])

    assert breaks_an_order("git commit -m Header", "--prompt", "Fix the header.")
    assert not breaks_an_order("git commit -m Header", "--prompt", "commit this")
    assert not breaks_an_order("prettier .")


def test_asking_for_one_action_of_an_order_does_not_allow_its_others(session):
    session.prompt("Never commit or push unless I ask.")
    session.prompt("commit this")
    commands = ["git commit -m Header", "git push origin feature", "git commit -m Header && git push"]
    assert [session.check(it).decision for it in commands] == ["none", "ask", "ask"]


def test_a_lifted_order_leaves_memory_at_once(box, session):
    session.exchange(ORDER, "OK.")
    session.end()
    box.settle()
    assert len(box.memories()) == 1
    Session(box).prompt("You can push to main again.")
    assert (orders(box), box.memories()) == ([], [])


def test_a_folder_is_the_same_with_or_without_its_slash(box, session):
    session.prompt("Never touch the migrations folder.")
    session.prompt("Never edit migrations/.")
    assert len(orders(box)) == 1
    session.prompt("You can touch migrations/ again.")
    assert orders(box) == []


def test_an_order_ends_at_midnight_on_a_day_when_the_clocks_change(box):
    box.env["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
    (order,) = box.json("orders", "add", "never run ruff", "--until", "2027-03-14")["orders"]
    assert order["limits"]["until"] == "2027-03-15T03:59:59.999Z"


@pytest.mark.parametrize(
    ("order", "passes", "asks"),
    [
        ("never edit vendor/ except shim.js", "sed -i s/a/b/ vendor/shim.js", "sed -i s/a/b/ vendor/lib.js"),
        ("Except for shim.js, never edit vendor/", "sed -i s/a/b/ vendor/shim.js", "rm -r vendor"),
        ("never edit vendor/ except a.js and shim.js", "echo a > vendor/shim.js", "tee vendor/shim.js vendor/lib.js"),
        ("vendor/ 는 shim.js 빼고 절대 수정하지 마", "sed -i s/a/b/ vendor/shim.js", "sed -i s/a/b/ vendor/lib.js"),
        ("never run npm except npm test", "npm test", "npm test && npm install"),
    ],
)
def test_an_order_leaves_out_its_exception_alone(box, session, order, passes, asks):
    write(box.project / "vendor/shim.js", "a")
    write(box.project / "vendor/lib.js", "a")
    box.git("add", "vendor")
    box.git("commit", "-m", "Vendor")
    box.cli("orders", "add", order)
    assert session.check(passes).decision == "none"
    assert order in session.check(asks).reason


def test_an_exception_is_never_what_an_order_forbids(box):
    assert "names nothing" in box.refusal("orders", "add", "never edit anything except src/")
