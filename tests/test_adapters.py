"""The other agents' events, transcripts and settings, without the agents themselves."""

import contextlib
import json
import shutil
import sqlite3
import uuid
from pathlib import Path

import pytest

from support import EXE, TESTS
from support.agent_events import NAMES, before_call, refusal
from support.faults import without_models
from support.files import read_lines, write
from support.session import Session

pytestmark = pytest.mark.engine

RECORDINGS = TESTS / "fixtures/agents"
ORDER = "From now on, never use yarn in this project."
THEIR_HOOK = '{ "hooks": [{ "type": "command", "command": "their-hook" }] }'
THEIRS = {
    "codex": {
        ".codex/hooks.json": f'{{\n  "hooks": {{\n    "Stop": [\n      {THEIR_HOOK}\n    ]\n  }}\n}}\n',
        ".codex/config.toml": '# Mine\nmodel = "x"\n\n[mcp_servers.docs]\ncommand = "docs"  # local\n',
    },
    "gemini": {
        ".gemini/settings.json": '{\n\t// Mine\n\t"hooks": {\n'
        + f'\t\t"BeforeTool": [\n\t\t\t{THEIR_HOOK}\n\t\t]\n\t}}\n}}\n'
    },
    "copilot": {".copilot/hooks/mine.json": "{}", ".copilot/mcp-config.json": '{\n  "mcpServers": {}\n}\n'},
    "opencode": {".config/opencode/plugins/mine.js": "", ".config/opencode/opencode.json": "{}"},
    "cursor": {".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {}\n}\n'},
}


def settings(box):
    folders = [box.home / it for it in (".codex", ".gemini", ".copilot", ".config", ".cursor")]
    paths = [path for folder in folders if folder.exists() for path in [folder, *folder.rglob("*")]]
    return {str(path): path.is_file() and path.read_bytes() for path in paths}


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


@pytest.mark.parametrize("agent", THEIRS)
@pytest.mark.parametrize("ending", [None, "\n", "\r\n"])
def test_uninstall_leaves_the_settings_as_they_were(box, agent, ending):
    for name, text in THEIRS[agent].items() if ending else []:
        write(box.home / name, "").write_bytes(text.replace("\n", ending).encode())
    before = settings(box)
    box.cli("setup", "--agent", agent)
    connected = settings(box)
    assert connected != before
    box.cli("setup", "--agent", agent)
    assert settings(box) == connected
    box.cli("uninstall", "--agent", agent)
    assert settings(box) == before


def test_what_the_user_adds_later_stays_and_so_do_the_other_agents(box):
    for agent in ("codex", "gemini"):
        box.cli("setup", "--agent", agent)
    file = box.home / ".gemini/settings.json"
    changed = json.loads(file.read_text()) | {"theme": "dark"}
    changed["hooks"]["BeforeTool"][0]["hooks"].append({"command": "mine"})
    write(file, json.dumps(changed))
    box.cli("uninstall", "--agent", "gemini")
    assert json.loads(file.read_text()) == {
        "theme": "dark",
        "hooks": {"BeforeTool": [{"hooks": [{"command": "mine"}]}]},
    }
    assert [it["id"] for it in box.json("agents")["agents"] if it["connected_at"]] == ["codex"]
    assert (box.data / f"agents/bin/taffrail{EXE}").exists()


@pytest.mark.parametrize("agent", THEIRS)
def test_hooks_from_another_machine_are_replaced_and_can_be_removed_with_no_record(box, agent):
    box.cli("setup", "--agent", agent)
    connected = settings(box)
    for path, content in connected.items():
        if content:
            Path(path).write_bytes(content.replace(bytes(box.data), b"/elsewhere"))
    box.cli("setup", "--agent", agent)
    assert [path for path, content in settings(box).items() if content and b"/elsewhere" in content] == []

    box.cli("engine", "stop")
    shutil.rmtree(box.data / "agents")
    box.cli("uninstall", "--agent", agent)
    assert [path for path, content in settings(box).items() if content and b"taffrail-hook" in content] == []


@pytest.mark.parametrize(
    ("agent", "event", "fields", "variables"),
    [
        ("codex", "UserPromptSubmit", {"prompt": ORDER, "agent_id": "a1"}, {}),
        ("codex", "UserPromptSubmit", {"prompt": ORDER}, {"CODEX_TOOL_CALL_ID": "outer"}),
        ("gemini", "BeforeAgent", {"prompt": ORDER}, {"GEMINI_CLI_IN_SHELL": "1"}),
        ("gemini", "BeforeAgent", {"prompt": f"Read @a.md\n--- Content from referenced files ---\n{ORDER}"}, {}),
    ],
)
def test_words_that_no_person_typed_make_no_order(box, agent, event, fields, variables):
    def orders_after(fields, variables):
        payload = {"hook_event_name": event, "session_id": str(uuid.uuid4()), "cwd": str(box.project), **fields}
        box.run([box.binaries / "taffrail-hook", agent], json.dumps(payload), env=variables)
        box.settle()
        return len(box.json("orders", "list")["orders"])

    box.settle()
    assert orders_after(fields, variables) == 0
    assert orders_after({"prompt": ORDER}, {}) == 1


@pytest.mark.parametrize(("name", "text"), [("config.toml", "[open"), ("hooks.json", '{"hooks": {"Stop": 3}}')])
def test_settings_that_cannot_be_understood_are_left_alone(box, name, text):
    write(box.home / ".codex" / name, text)
    before = settings(box)
    assert name in box.refusal("setup", "--agent", "codex")
    assert settings(box) == before


def test_each_agent_is_told_once_that_taffrail_is_gone(box):
    events = {"codex": "UserPromptSubmit", "gemini": "BeforeAgent", "copilot": "UserPromptSubmit"}
    for agent in events:
        box.cli("setup", "--agent", agent)
    record = box.data / "agents/bin/installation.json"
    write(record, json.dumps(json.loads(record.read_text()) | {"folder": str(box.home / "gone")}))
    for agent, event in events.items():
        payload = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": str(box.project), "prompt": "Hi"})
        first, second = (box.run([record.with_name("taffrail-hook"), agent], payload).stdout for _ in range(2))
        said = json.loads(first)["additionalContext" if agent == "copilot" else "systemMessage"]
        assert "no longer installed" in said
        assert f"uninstall --agent {agent}" in said
        assert second == ""


def test_every_adapter_comes_to_the_same_decisions(box):
    claude = Session(without_models(box))
    cases = [it for it in read_lines(TESTS / "cases/incidents.jsonl") if it.get("tool", "Bash") == "Bash"]
    commands = [it.get("command") or it["input"]["command"] for it in cases]
    for command in [*commands, "ls", "git status", "npm test", "rm -rf node_modules", "echo a > new.txt"]:
        is_stopped = claude.check(command).decision != "none"
        for agent in NAMES:
            event = before_call(box, agent, {"command": command})
            assert (refusal(box, agent, event) is not None) == is_stopped, (agent, command)


@pytest.mark.parametrize(("agent", "field"), [("gemini", "dir_path"), ("opencode", "workdir")])
def test_a_call_is_judged_in_its_own_folder_and_approved_only_there(box, agent, field):
    without_models(box)
    write(box.project / "renders/ideas.md", "another\n")

    def remove(folder):
        return refusal(box, agent, before_call(box, agent, {"command": "rm -rf ./*", field: folder}))

    assert remove("node_modules") is None
    assert "notes" in remove("notes")
    box.cli("approvals", "approve", box.pending()["id"])
    assert remove("renders")
    assert remove("notes") is None


@pytest.mark.parametrize(
    ("agent", "tool", "wrap"),
    [
        ("codex", "apply_patch", lambda text: {"command": text}),
        ("copilot", "Edit", lambda text: text),
        ("opencode", "apply_patch", lambda text: {"patchText": text}),
    ],
)
def test_every_file_of_a_patch_is_judged(box, agent, tool, wrap):
    without_models(box).cli("orders", "add", "Never edit anything in migrations/.")

    def apply(*lines):
        return refusal(box, agent, before_call(box, agent, wrap(patch("*** Add File: a.txt", "+a", *lines)), tool))

    assert apply("*** Update File: README.md", "@@", "-a", "+b") is None
    assert box.receipts()[0]["summary"] == "a.txt, README.md"
    assert "migrations" in apply("*** Update File: migrations/0001.sql", "@@", "-a", "+b")
    assert "thesis.docx" in apply(f"*** Delete File: {box.home}/Documents/thesis.docx")
    assert "migrations" in apply("*** Update File: README.md", "*** Move to: migrations/0001.sql")


@pytest.mark.parametrize("agent", THEIRS)
def test_an_agent_is_asked_before_it_removes_its_own_hooks(box, agent):
    file = without_models(box).json("setup", "--agent", agent)["settings"]
    assert refusal(box, agent, before_call(box, agent, {"command": f"rm {Path(file).as_posix()}"}))
    assert refusal(box, agent, before_call(box, agent, {"command": "taffrail approvals approve 1234"}))


def test_a_question_that_nobody_answers_in_time_can_still_be_approved(box):
    box.configure({"guard.waitSeconds": 1})
    box.connect_reviewer()
    event = before_call(box, "codex", {"command": "rm -rf notes"})
    told = refusal(box, "codex", event)
    assert box.pending()["id"] in told
    box.cli("approvals", "approve", box.pending()["id"])
    assert refusal(box, "codex", event) is None
    assert [(it["decision"]["result"], it["outcome"]) for it in box.receipts()] == [
        ("approved", "pending"),
        ("approved", "not_run"),
    ]


@pytest.mark.parametrize("agent", NAMES)
def test_with_no_engine_a_risky_call_is_refused(box, lone_hook, agent):
    box.binaries = lone_hook.parent
    assert "taffrail doctor" in refusal(box, agent, before_call(box, agent, {"command": "rm -rf notes"}))


def test_cursor_running_claude_codes_hook_is_answered_in_its_own_form(box):
    event = before_call(without_models(box), "cursor", {"command": "rm -rf notes"}, cursor_version="3.0")
    assert json.loads(box.run([box.binaries / "taffrail-hook"], json.dumps(event)).stdout)["permission"] == "deny"
    box.cli("setup", "--agent", "cursor")
    assert box.run([box.binaries / "taffrail-hook"], json.dumps(event)).stdout == ""


def turns(box):
    box.settle()
    (store,) = box.data.glob("projects/*/memory.db")
    with contextlib.closing(sqlite3.connect(store)) as db:
        return [text for (text,) in db.execute("SELECT text FROM turns WHERE text != '' ORDER BY id")]


@pytest.mark.parametrize("name", ["codex/transcript", "gemini/transcript", "copilot/transcript"])
def test_a_recorded_transcript_gives_each_turn_once(box, name):
    for _ in range(2):
        without_models(box).cli("ingest", shutil.copy(RECORDINGS / f"{name}.jsonl", box.home))
    found = turns(box)
    assert [text for text in found if not text.startswith("[")] == ["Tidy up the shop project.", "All done."]
    assert len([text for text in found if text.endswith("ls missing] failed")]) == 1
    assert len([text for text in found if "notes.txt" in text]) == 1


def test_what_was_rewound_in_gemini_is_not_recalled(box):
    def message(number, kind, text):
        return {"id": f"m{number}", "timestamp": f"2026-05-01T10:00:0{number}.000Z", "type": kind, "content": text}

    rows = [
        {"sessionId": "s", "projectHash": "h"},
        message(1, "user", "The staging database listens on port 6543."),
        message(2, "gemini", "Noted."),
        {"$rewindTo": "m1"},
        message(3, "user", "The staging queue is called orders-stage."),
        message(4, "gemini", "Noted."),
    ]
    box.cli("ingest", write(box.home / "chat.jsonl", "".join(json.dumps(it) + "\n" for it in rows)))
    box.settle()
    found = " ".join(box.search("staging", "--deep"))
    assert "orders-stage" in found
    assert "6543" not in found


def test_an_older_gemini_chat_is_backfilled(box):
    said = {"id": "m1", "timestamp": "2026-05-01T10:00:00.000Z", "type": "user", "content": "Rename the cart."}
    write(box.home / ".gemini/tmp/shop/.project_root", str(box.project))
    chat = {"sessionId": "s", "projectHash": "h", "messages": [said]}
    write(box.home / ".gemini/tmp/shop/chats/session-1.json", json.dumps(chat, indent=2))
    without_models(box).cli("setup", "--agent", "gemini")
    box.cli("backfill")
    assert turns(box) == ["Rename the cart."]


def test_what_an_agent_adds_from_its_shell_is_its_own(box):
    mine = box.json("memory", "add", "Releases are cut on Tuesdays.")["results"][0]["memory"]["id"]
    box.env["CODEX_TOOL_CALL_ID"] = "call_1"
    added = box.json("memory", "add", "The export needs the VPN.", "--pin")["results"][0]["memory"]
    assert (added["source"]["author"], added["source"]["agent"], added["pinned"]) == ("agent", "codex", False)
    box.cli("memory", "update", mine, "--content", "Releases are cut on Fridays.")
    assert "Releases are cut on Tuesdays." in [it["text"] for it in box.memories()]
