"""What is purged is in no file of the data folder, and nothing else goes with it."""

import os
import random
import subprocess
import time

import pytest

from support import old_stores
from support.faults import IS_FULL_SIZE, SEED, without_models
from support.files import files_holding, write
from support.mcp import McpClient
from support.session import Session, bash, call, row

pytestmark = pytest.mark.engine


def purge(box, text, *options):
    return box.json("memory", "purge", "--text", text, "--yes", *options)


def traces(box, word):
    """In any letter case, and without its end, which the keyword index may have cut off."""
    stem, found = word[:-2].lower(), []
    for path in (path for path in box.data.rglob("*") if path.is_file()):
        found += [str(path.relative_to(box.data))] if stem in path.read_bytes().decode(errors="replace").lower() else []
    return found


def test_purged_text_leaves_every_file_and_does_not_come_back(box, session):
    box.configure({"memory.keepRaw": True})
    session.exchange("Who hosts the shop?", "We decided to host the shop at Quillfeather, because it is cheaper.")
    session.exchange("Is Quillfeather reliable?", "It has been so far.")
    session.end()
    box.settle()
    assert "Quillfeather" in Session(box).prompt("Where is the shop hosted?").context

    purge(box, "Quillfeather")
    assert traces(box, "Quillfeather") == []
    session.record(row(session.id, "user", "And QUILLFEATHER's price?"))
    box.cli("ingest", session.transcript)
    box.settle()
    assert traces(box, "Quillfeather") == []


@pytest.mark.parametrize(
    ("written", "purged"), [("Ярослава", "ЯРОСЛАВА"), ("Großmann", "GROSSMANN"), ("Quill", "quill")]
)
def test_it_leaves_receipts_orders_and_backups_and_the_chain_still_verifies(box, agent, written, purged):
    agent.exchange(f"{written} asked us to tidy up. Never push to main, says {written}.", "Understood.")
    agent.check(f"rm -rf notes # for {written}")
    box.cli("orders", "add", f"don't edit {written}/contracts")
    box.cli("memory", "add", f"{written} signs the contracts.")
    box.settle()
    box.cli("backup", box.home / "backup.tar")
    replaced = box.json("restore", box.home / "backup.tar")["replaced"]

    preview = box.refusal("memory", "purge", "--text", purged)
    for line in (f"The memory: {written} signs", "no longer holds: don't edit", "1 receipt", "before-restore"):
        assert line in preview
    assert traces(box, written)
    assert purge(box, purged)["receipts"] == 1
    assert traces(box, written) == []
    assert box.json("receipts", "verify")["intact"]
    assert box.receipts()[0]["summary"] == "rm -rf notes # for [purged]"
    assert agent.check("git push origin main").decision == "ask"
    box.cli("restore", replaced)
    assert box.json("receipts", "verify")["intact"]


def test_a_word_that_receipts_are_built_from_spoils_none(box, agent):
    agent.check("rm -rf notes # critical")
    purge(box, "critical")
    assert [(it["severity"], it["summary"]) for it in box.receipts()] == [("CRITICAL", "rm -rf notes # [purged]")]


def test_erasing_by_id_erases_that_memory_alone(box, agent):
    other = "Never squash merges on release branches, because the tags move."
    box.cli("memory", "add", other, "--pin")
    box.cli("memory", "add", "Squash merges.")
    (doomed,) = (it["id"] for it in box.memories() if it["text"] == "Squash merges.")
    assert box.json("memory", "purge", doomed, "--yes")["memories"] == 1
    assert [it["text"] for it in box.memories()] == [other]
    agent.exchange("Why do we squash merges?", "For a short history.")
    box.settle()
    assert "Why do we squash merges?" in box.search("squash", "--deep", "--regex")


def test_an_extracted_memory_takes_its_sentence_and_leaves_the_rest_of_the_turn(box, agent):
    agent.exchange("We decided to host the shop at Quillfeather. I prefer short commit messages.", "Noted.")
    box.settle()
    (doomed,) = (it["id"] for it in box.memories("--type", "semantic") if "Quillfeather" in it["text"])
    box.cli("memory", "purge", doomed, "--yes")
    assert traces(box, "Quillfeather") == []
    assert any("short commit messages" in it["text"] for it in box.memories())


def test_a_shared_file_goes_with_its_memory_and_a_document_is_named(box, agent):
    box.cli("memory", "add", "Quillfeather hosts the shop.")
    box.cli("memory", "share", box.memories()[0]["id"])
    box.cli("doc", "new", "plan", "Move the shop", "--intent", "Leave Quillfeather.")
    stays = purge(box, "Quillfeather")["stays"]
    (document,) = files_holding(box.project, "Quillfeather")
    assert "memory/" not in document
    assert any(document in sentence for sentence in stays)


def test_other_projects_and_checkpoints_go_on_request(box, agent):
    write(box.project / "notes/deal.md", "We pay Quillfeather.")
    agent.run("rm notes/deal.md notes/ideas.md")
    first = box.project
    box.new_project("other")
    box.cli("memory", "add", "Quillfeather is a customer.")
    box.project = first
    assert len(purge(box, "Quillfeather")["stays"]) == 2
    assert traces(box, "Quillfeather")
    assert purge(box, "Quillfeather", "--all-projects", "--checkpoints")["versions"] == 1
    assert traces(box, "Quillfeather") == []
    assert "notes/deal.md" in box.json("undo", "--yes")["skipped"][0]
    assert sorted(path.name for path in (box.project / "notes").iterdir()) == ["ideas.md"]


def test_copies_from_a_migration_a_kill_and_damage_go_too(box):
    old_stores.unpack(box, old_stores.RELEASE)
    without_models(box).settle()
    for leftover in ("run/.tmpAb12Cd/copy", "damaged/earlier/state.db", "spool/1.failed"):
        write(box.data / leftover, "It is hosted in Frankfurt.")
    (box.data / "contents.json").unlink()
    assert any(".bak" in name for name in map(str, box.data.rglob("*")))
    purge(box, "Frankfurt")
    assert traces(box, "Frankfurt") == []
    assert box.json("receipts", "verify")["intact"]


class Planter:
    """Brings marked words in by every way, and then withholds or erases them."""

    def __init__(self, box, chance):
        self.box, self.chance, self.session = box, chance, Session(box)

    def word(self):
        letters = self.chance.choice(["bcdfgkmptvxz", "бвгджзклмпфц", "βγδζθκλμξπφψ"])
        return "".join(self.chance.choices(letters, k=12)).capitalize()

    def turn(self, word, prompt):
        tool_call = self.chance.choice(
            [bash(f"grep {word} README.md"), call("WebSearch", query=word), call("mcp__crm__find", name=word)]
        )
        self.session.prompt(prompt)
        self.maybe_kill()
        self.session.check(tool_call)
        self.session.fire("PostToolUse", tool_response={"stdout": word}, **tool_call)
        self.session.check("rm -rf notes")
        reply = f"We decided to bill {word} monthly, because it is simpler. All tests pass."
        self.session.record(row(self.session.id, "user", prompt), row(self.session.id, "assistant", reply))
        self.maybe_kill()
        self.session.reply(reply)

    def maybe_kill(self):
        if self.chance.random() < 0.25:
            self.box.kill_engine()

    def withhold(self, word):
        begin, end = self.chance.choice(
            [
                (["capture", "pause"], ["capture", "resume"]),
                (["off"], ["on"]),
                (
                    ["config", "set", f"projects.{self.box.project}.exclude", "true"],
                    ["config", "unset", f"projects.{self.box.project}.exclude"],
                ),
                (["status"], ["status"]),
            ]
        )
        self.box.cli(*begin)
        secret = f"Never edit the {word} contract."
        self.turn(word, f"Tidy up. <private>{secret}</private>" if begin == ["status"] else secret)
        self.box.cli(*end)
        self.session.exchange("Sort the imports.", "I sorted the imports.")

    def erase(self, word):
        box = self.box
        self.turn(word, f"Never edit the {word} contract.")
        box.cli("memory", "add", f"{word} pays late.", *self.chance.choice([[], ["--user"], ["--tag", word]]))
        box.cli("memory", "set-overview", "-", stdin=f"A shop for {word}.")
        mcp = McpClient(box)
        mcp.initialize()
        mcp.call("memory_store", content=f"{word} wants invoices.", type="semantic")
        Session(box).prompt(f"When does {word} pay?")
        box.settle()
        for interrupted in (["backup", box.home / "backup.tar"], ["memory", "purge", "--text", word, "--yes"]):
            running = box.spawn(
                [box.binaries / "taffrail", *interrupted], stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
            time.sleep(self.chance.random() / 10)
            box.kill_engine()
            running.wait()
        purge(box, word.upper())


def test_marked_words_are_in_no_byte_whenever_the_engine_is_killed(box):
    without_models(box).configure({"memory.keepRaw": True, "memory.captureTools": ["*"]})
    planter = Planter(box, random.Random(SEED))
    words = [planter.word() for _ in range(80 if IS_FULL_SIZE else 12)]
    for word in words:
        planter.chance.choice([planter.withhold, planter.withhold, planter.erase])(word)
        assert traces(box, word) == [], word
    box.settle()
    box.cli("backfill")
    box.settle()
    assert [word for word in words if traces(box, word)] == []
    assert box.json("receipts", "verify")["intact"]
    assert "I sorted the imports." in box.search("imports", "--deep")


def test_secrets_that_an_earlier_version_stored_are_masked_once(box):
    token = "glsa_" + os.urandom(20).hex()
    old_stores.unpack(box, old_stores.RELEASE)
    old_stores.plant(box, "Frankfurt", f"Frankfurt with {token}")
    without_models(box).settle()
    assert files_holding(box.data, token[5:]) == []
    assert any("Frankfurt with [REDACTED]" in text for text in box.search("Frankfurt", "--deep"))
    assert box.json("receipts", "verify")["intact"]


@pytest.mark.parametrize("text", ["Anna\nQuillberg", "C:\\new\\Quillberg", 'O"Quillberg'])
def test_a_text_is_purged_where_json_has_escaped_it(box, agent, text):
    agent.check(call("mcp__mail__send", body=f"Dear {text},"))
    purge(box, text)
    assert traces(box, "Quillberg") == []


def test_a_purge_reaches_the_copies_of_a_project_that_was_merged_in(box):
    without_models(box).cli("memory", "add", "The client is Quillberg.")
    box.cli("backup", box.home / "backup.tar")
    box.cli("restore", box.home / "backup.tar")
    box.project = box.new_project("second")
    box.cli("projects", "merge", "project", "--yes")
    purge(box, "Quillberg")
    assert traces(box, "Quillberg") == []


def test_a_purge_says_that_it_has_lifted_an_order(box):
    without_models(box).cli("orders", "add", "don't edit src/quillberg")
    assert "no longer forbids" in box.cli("memory", "purge", "--text", "Quillberg", "--yes")


def test_clearing_reaches_the_latest_prompt_in_a_backup(box, agent):
    agent.prompt("Who is Quillberg?")
    box.cli("backup", box.home / "backup.tar")
    box.cli("restore", box.home / "backup.tar")
    box.cli("memory", "clear", "--purge", "--yes")
    assert traces(box, "Quillberg") == []


def test_a_text_leaves_the_name_of_a_tool(box, agent):
    agent.check(call("mcp__quillberg__find", name="Anna"))
    purge(box, "Quillberg")
    assert box.json("stats")["by_tool"] == {"mcp__[purged]__find": 1}
    assert traces(box, "Quillberg") == []
