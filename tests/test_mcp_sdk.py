"""`taffrail mcp` in another client than Claude Code: the official SDK's, which is installed with it."""

import json
import re
import shutil

import jsonschema
import pytest

from support import REPOSITORY, TESTS

pytestmark = pytest.mark.claude

PORT = "The billing service listens on port 8443."


def test_the_official_client_uses_a_server_that_was_never_set_up(box):
    calls = [
        {"name": "memory_store", "arguments": {"type": "semantic", "content": PORT}},
        {"name": "memory_search", "arguments": {"query": "billing port"}},
        {"name": "doc_new", "arguments": {"kind": "plan", "title": "Move billing"}},
        {"name": "memory_get", "arguments": {"id": "no-such-id"}},
    ]
    project, box.project = box.project, box.home / "Documents"
    client = [shutil.which("node"), TESTS / "support/sdk_client.mjs"]
    done = box.run([*client, box.binaries / "taffrail", project, json.dumps(calls)])
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)

    assert seen["server"]["name"] == "taffrail"
    schemas = {tool["name"]: tool["inputSchema"] for tool in seen["tools"]}
    assert set(schemas) == set(re.findall(r"^\| `(\w+)`", (REPOSITORY / "docs/mcp.md").read_text(), re.MULTILINE))
    for call in calls:
        jsonschema.validate(call["arguments"], schemas[call["name"]])
    assert [bool(result.get("isError")) for result in seen["results"]] == [False, False, False, True]
    assert PORT in seen["results"][1]["content"][0]["text"]

    assert box.memories() == []
    box.project = project
    assert box.search("billing port")[0] == PORT
    assert box.json("doc", "show", "P001")["title"] == "Move billing"
