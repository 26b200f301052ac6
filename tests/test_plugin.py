"""The plugin's text agrees with the binaries."""

import itertools
import json
import re
from pathlib import Path

import pytest

from support import REPOSITORY
from support.mcp import McpClient

pytestmark = pytest.mark.engine

PLUGIN = REPOSITORY / "plugin"
PROMPTS = {path: path.read_text(encoding="utf-8") for path in sorted(PLUGIN.rglob("*.md"))}


def test_plugin_path_writes_the_plugin_and_registers_nothing(box):
    folder = Path(box.cli("plugin", "path").strip())
    for source in filter(Path.is_file, PLUGIN.rglob("*")):
        assert (folder / source.relative_to(PLUGIN)).read_bytes() == source.read_bytes(), source
    version = json.loads((folder / ".claude-plugin/plugin.json").read_text())["version"]
    assert version in box.run([folder / "bin/taffrail", "--version"]).stdout
    assert not (box.home / ".claude").exists()


def test_every_command_and_option_that_a_skill_names_exists(box):
    commands = {it for text in PROMPTS.values() for it in re.findall(r"(?:`|Bash\()taffrail ([^`)]+)", text)}
    assert len(commands) > 30
    for command in sorted(commands):
        path = list(itertools.takewhile(re.compile(r"[a-z][a-z-]*").fullmatch, command.split()))
        usage = box.cli(*path, "--help")
        for word in [path[-1], *re.findall(r"--[a-z-]+", command)]:
            assert word in usage, f"taffrail {command}"


def test_every_tool_that_a_skill_names_exists(box):
    client = McpClient(box)
    client.initialize()
    named = {name for text in PROMPTS.values() for name in re.findall(r"(?:memory|doc|workflow|lesson)_[a-z_]+", text)}
    assert len(named) > 8
    assert named <= set(client.tools())


def test_skills_that_loosen_or_destroy_can_only_be_typed():
    typed = {path.parent.name for path, text in PROMPTS.items() if "\ndisable-model-invocation: true\n" in text}
    assert typed == {"config", "trust", "undo", "orders", "clear-memory", "release"}
    assert not [path for path, text in PROMPTS.items() if "!`" in text], "inline shell would expand the arguments"


def test_the_guard_lets_each_typed_skill_do_its_job(session):
    for typed, command in [
        ("config set preset relaxed", "taffrail config set preset relaxed"),
        ("trust on 10", "taffrail trust on --minutes 10"),
        ("undo", "taffrail undo 1 --yes"),
        ("orders remove 1", "taffrail orders remove 1"),
        ("clear-memory purge", "taffrail memory clear --purge --yes"),
    ]:
        assert session.check(command).decision == "ask", command
        session.prompt(f"/taffrail:{typed}")
        assert session.check(command).decision == "none", command


def test_the_guard_passes_what_the_other_skills_run(session):
    for command in [
        f"taffrail check --session other-{session.id}",
        "taffrail receipts export --format csv --output receipts.csv",
        "taffrail stats && taffrail debug",
        "taffrail memory maintain && taffrail memory show logbook",
        "taffrail memory set-overview - <<'END'\nA shop.\nEND",
    ]:
        assert session.check(command).decision == "none", command
