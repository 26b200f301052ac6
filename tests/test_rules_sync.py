"""`taffrail rules`, which changes nothing outside its markers."""

import re

import pytest

from support.files import write

pytestmark = pytest.mark.engine

BEGIN, END = "<!-- taffrail:rules -->", "<!-- /taffrail:rules -->"
OWN = "# Shop\n\n## CRITICAL RULES\n\nNever deploy on Fridays.\n"


def host_memory(box):
    return box.home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(box.project)) / "memory/MEMORY.md"


def test_nothing_is_written_unasked(box, session):
    file = write(box.project / "CLAUDE.md", OWN)
    session.exchange("Add a discount to the prices.", "I will read the code first.")
    assert 0 < len(box.cli("rules", "show").strip()) <= 600
    assert file.read_text() == OWN
    assert not host_memory(box).exists()


@pytest.mark.parametrize("own", [OWN, OWN.rstrip(), "\ufeff" + OWN.replace("\n", "\r\n")])
def test_the_users_own_rules_keep_every_byte(box, own):
    file, memory = box.project / "CLAUDE.md", write(host_memory(box), "- A note of the host's.\n")
    file.write_bytes(own.encode())
    box.cli("rules", "sync")
    assert file.read_bytes().startswith(own.encode())
    assert file.read_text().count(BEGIN) == 1
    assert memory.read_text().startswith(BEGIN)
    assert [it["changed"] for it in box.json("rules", "sync")["files"]] == [False, False]
    box.cli("rules", "sync", "--remove")
    assert file.read_bytes() == own.encode()
    assert memory.read_text() == "- A note of the host's.\n"


def test_an_old_section_is_replaced_where_it_stands(box):
    file = write(box.project / "CLAUDE.md", f"Above.\n{BEGIN}\nOutdated.\n{END}\nBelow.\n")
    box.cli("rules", "sync")
    assert file.read_text().startswith(f"Above.\n{BEGIN}\n")
    assert file.read_text().endswith(f"{END}\nBelow.\n")
    assert "Outdated." not in file.read_text()


def test_a_lone_marker_changes_neither_file(box):
    file = write(box.project / "CLAUDE.md", OWN)
    write(host_memory(box), f"{BEGIN}\nMine.\n")
    assert "MEMORY.md" in box.refusal("rules", "sync")
    assert file.read_text() == OWN


@pytest.mark.posix
def test_a_link_and_a_mode_are_kept(box):
    target, link = write(box.project / "AGENTS.md", OWN), box.project / "CLAUDE.md"
    target.chmod(0o640)
    link.symlink_to("AGENTS.md")
    box.project /= "src"
    box.cli("rules", "sync")
    assert link.is_symlink()
    assert BEGIN in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640


def test_files_that_it_made_go_with_their_sections(box):
    box.cli("rules", "sync")
    box.cli("rules", "sync", "--remove")
    assert not (box.project / "CLAUDE.md").exists()
    assert not host_memory(box).exists()
