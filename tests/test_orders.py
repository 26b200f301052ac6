"""What the user said last week is enforced today."""

import pytest

from support.session import Session, call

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
