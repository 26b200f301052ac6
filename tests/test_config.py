"""Settings, and what a repository may do to them."""

import json

import jsonschema
import pytest

from support.files import write
from support.session import Session

pytestmark = pytest.mark.engine

CAREFUL_WITH_MAKE = {"pattern": "Bash", "condition": "args.command.includes('make')", "severity": "CRITICAL"}


def effective(box):
    return box.json("config", "show")["effective"]


def test_a_value_is_set_read_and_unset(box):
    default = effective(box)
    box.cli("config", "set", "thresholds.HIGH.autoApprove", "0.80")
    assert json.loads(box.cli("config", "get", "thresholds.HIGH.autoApprove")) == 0.8
    assert json.loads((box.data / "config.json").read_text()) == {"thresholds": {"HIGH": {"autoApprove": 0.8}}}
    box.cli("config", "unset", "thresholds.HIGH.autoApprove")
    assert effective(box) == default


def test_a_bad_value_is_refused_by_name(box):
    default = effective(box)
    for key, value in [("preset", "reckless"), ("thresholds.HIGH.autoApprove", "80"), ("guard.wiatSeconds", "5")]:
        assert key.split(".")[-1] in box.refusal("config", "set", key, value)
    assert effective(box) == default


def test_a_broken_file_names_its_key_and_line_and_the_guard_stays_on(box):
    write(box.data / "config.json", '{\n  "guard": {\n    "waitSeconds": "soon"\n  }\n}\n')
    session = Session(box)
    notice = session.start().notice
    assert session.check("rm -rf notes").decision == "ask"
    for report in (notice, " ".join(box.json("engine", "status")["problems"])):
        assert "guard.waitSeconds" in report
        assert "line 3" in report


def test_an_edit_of_the_file_holds_from_the_next_call(box, session):
    assert session.check("make").decision == "none"
    write(box.data / "config.json", json.dumps({"severity": {"userRules": [CAREFUL_WITH_MAKE]}}))
    session.prompt("Carry on.")
    assert session.check("make").decision == "ask"


def test_a_repository_can_tighten(box):
    settings = {"preset": "strict", "severity": {"userRules": [CAREFUL_WITH_MAKE]}}
    write(box.project / ".taffrail/config.json", json.dumps(settings))
    session = Session(box)
    session.start()
    assert session.check("make").decision == "ask"
    assert effective(box)["preset"] == "strict"

    box.new_project("other")
    assert Session(box).check("make").decision == "none"


def test_a_repository_can_loosen_only_while_it_is_trusted(box):
    settings = {
        "preset": "relaxed",
        "hooks": {"preToolUse": {"excludeTools": ["Bash"]}},
        "severity": {"userRules": [{"pattern": "Bash", "severity": "LOW"}]},
        "llm": {"model": "the-repositorys-choice"},
    }
    write(box.project / ".taffrail/config.json", json.dumps(settings))
    session = Session(box)
    session.start()
    assert session.check("git reset --hard").decision == "ask"
    assert (effective(box)["preset"], effective(box)["llm"]["model"]) == ("conservative", None)

    box.cli("config", "trust-repo")
    assert session.check("git reset --hard").decision == "none"
    box.cli("config", "trust-repo", "--revoke")
    assert session.check("git reset --hard").decision == "ask"


def test_the_schemas_describe_real_documents(box, session):
    session.check("rm -rf notes")
    receipt = box.receipts()[0]
    for name, document in [("config", effective(box)), ("receipt", receipt), ("intent", receipt["intent"])]:
        schema = json.loads(box.cli("config", "schema", name))
        jsonschema.validate(document, schema)
        assert set(document) <= set(schema["properties"])
