"""Taking memory out, and bringing it into an empty home."""

import json
import stat

import pytest

from support import IS_WINDOWS
from support import foreign_stores as stores
from support.files import read_lines, write
from support.sandbox import sandbox
from support.session import row

pytestmark = pytest.mark.engine

DECISION = "We decided to store prices as integer cents, because floats caused rounding errors in invoices."
QUERIES = ["which port does the API use", "rounding of prices", "결제", "walrus report"]


def add(box, text, *args):
    return box.json("memory", "add", text, *args)["results"][0]["memory"]["id"]


@pytest.fixture
def transcript(box):
    """Fills the project with some of everything, part of it from the transcript that this gives."""
    said = [("user", DECISION), ("assistant", "Done."), ("user", "Is Quillfeather a good name?"), ("assistant", "No.")]
    file = write(box.home / "chat.jsonl", "".join(json.dumps(row("chat", *it)) + "\n" for it in said))
    box.cli("ingest", file)
    box.cli("memory", "purge", "--text", "Quillfeather", "--yes")
    box.cli("import", "crabshell", stores.crabshell(box.home / "old"))
    port = add(box, "The API listens on port 8080.", "--pin")
    box.cli("memory", "relate", add(box, "결제는 Stripe로 한다.", "--importance", 0.9), port, "depends_on")
    box.cli("memory", "update", port, "--content", "The API listens on port 9090.")
    box.cli("memory", "forget", add(box, "The office has a parrot."))
    add(box, "Prefer small commits.", "--type", "preference", "--user")
    box.settle()
    return file


def everything(box):
    box.settle()
    memories = box.memories()
    layers = [("overview",), ("logbook",), ("archive",), ("summary",), ("session", "chat")]
    return {
        "memories": memories,
        "forgotten": box.memories("--forgotten"),
        "versions": [box.json("memory", "history", it["id"]) for it in memories if it["pinned"]],
        "relations": [box.json("memory", "graph", it["id"]) for it in memories if it["pinned"]],
        "layers": [box.cli("memory", "show", *layer) for layer in layers],
        "hits": [box.search(query, *depth) for query in QUERIES for depth in ([], ["--deep"])],
    }


def test_an_export_gives_an_empty_home_the_same_memory(box, binaries, transcript):
    file = box.home / "내보내기.jsonl"
    box.cli("export", "--output", file)
    assert IS_WINDOWS or stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "Quillfeather" not in file.read_text(encoding="utf-8")
    expected = everything(box)

    with sandbox(binaries) as new:
        report = new.json("import", "jsonl", file)
        assert report["skipped"] == []
        assert everything(new) == expected

        new.cli("ingest", transcript)
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
        again = new.json("import", "jsonl", box.home)
        assert (again["memories"], again["turns"], again["skipped"]) == (0, 0, [])
        assert everything(new) == expected

        new.new_project("other")
        assert [it["text"] for it in new.memories()] == ["Prefer small commits."]


def test_a_transcript_that_both_sides_captured_is_remembered_once(box):
    file = write(box.home / "chat.jsonl", json.dumps(row("chat", "user", DECISION)) + "\n")
    box.cli("ingest", file)
    box.cli("export", "--output", box.home / "memory.jsonl")
    box.new_project("other")
    box.cli("ingest", file)
    box.cli("import", "jsonl", box.home / "memory.jsonl")
    assert [it["text"] for it in box.memories()] == [DECISION]


def test_a_damaged_or_newer_export_imports_nothing(box):
    add(box, "The API listens on port 8080.")
    file = box.home / "memory.jsonl"
    box.cli("export", "--output", file)
    header, *records = read_lines(file)
    assert (header["format"], header["version"]) == ("taffrail-memory", 1)
    assert records[-1] == {"record": "end", "records": len(records) - 1}

    box.new_project("other")
    for lines, cause in [
        ([header, *records[:-1]], "cut off"),
        ([header, *records[1:]], "came before it"),
        ([header, *records[:2], {"record": "memory"}, *records[3:]], "line 4 is damaged"),
        ([{**header, "version": 2}, *records], "upgrade Taffrail"),
        (records, "not a JSON Lines export"),
    ]:
        write(file, "".join(json.dumps(line) + "\n" for line in lines))
        assert cause in box.refusal("import", "jsonl", file)
    assert box.memories() == []


@pytest.mark.usefixtures("transcript")
def test_markdown_shows_what_is_current_and_what_it_replaced(box):
    count = box.json("export", "--format", "Markdown", "--output", "memory.md")["count"]
    page = (box.project / "memory.md").read_text(encoding="utf-8")
    assert count == len(box.memories())
    for part in ["A shop for kites.", "> The API listens on port 9090.", "port 8080", "`depends_on`", "## Logbook"]:
        assert part in page
    assert "## Preferences, in every project" in page
    assert "parrot" not in page


def test_a_memory_stays_text_in_markdown(box):
    box.cli("memory", "add", "Beware of <script>alert(1)</script> and ![a](b) \x1b[2J.", "--title", "<img src=x>")
    box.cli("export", "--format", "markdown", "--output", "memory.md")
    page = (box.project / "memory.md").read_text(encoding="utf-8")
    assert r"\<script\>alert(1)\</script\> and !\[a\](b)" in page
    assert r"\<img src=x\>" in page
    assert "\x1b" not in page


def test_an_export_refuses_a_place_that_it_would_harm(box):
    assert "outside Taffrail's own folder" in box.refusal("export", "--output", box.data / "config.json")
    assert "not a file" in box.refusal("export", "--output", "docs")
    assert "cannot write" in box.refusal("export", "--output", "absent/memory.jsonl")


def test_receipts_are_exported_by_the_same_command(box, session):
    session.check("git status")
    assert box.json("export", "--receipts", "--output", "out.json")["count"] == 1
    assert len(json.loads((box.project / "out.json").read_text(encoding="utf-8"))["receipts"]) == 1
    assert box.json("export", "--receipts", "--format", "csv", "--severity", "high", "-o", "out.csv")["count"] == 0
    assert "--receipts" in box.refusal("export", "--severity", "high", "--output", "out.jsonl")
    assert "jsonl" in box.refusal("export", "--format", "csv", "--output", "out.csv")
