"""The MCP server, over stdio."""

import pytest

from support.mcp import McpClient

pytestmark = pytest.mark.engine

TOOLS = {
    "memory": "store store_batch search list get update delete relate graph health profile history",
    "doc": "new list get append set_status",
    "workflow": "start status advance stop",
    "lesson": "add",
}
PORT = "The billing service listens on port 8443."
DEPLOY = "Deploy with scripts/release.sh after the tests pass."


@pytest.fixture
def mcp(box):
    box.settle()
    client = McpClient(box)
    client.initialize()
    return client


def test_an_unknown_request_may_come_before_initialize(box):
    client = McpClient(box)
    assert {"result", "error"} & set(client.request("server/discover", {}))
    server = client.initialize()
    assert server["protocolVersion"] == "2025-11-25"
    assert "memory_search" in server["instructions"]
    assert "memory_search" in client.tools()


def test_no_tool_approves_configures_or_runs_anything(mcp):
    assert set(mcp.tools()) == {f"{group}_{name}" for group, names in TOOLS.items() for name in names.split()}


def test_every_memory_tool_works_on_the_projects_memory(box, mcp):
    mcp.call("memory_store", type="semantic", content=PORT, tags=["Billing API"], importance=0.8)
    mcp.call("memory_store_batch", memories=[{"type": "procedural", "content": DEPLOY}])
    deploy, port = box.memories()
    assert (port["text"], port["tags"], port["source"]["author"]) == (PORT, ["billing-api"], "agent")

    assert PORT in mcp.call("memory_search", query="Where can invoices be reached over the network?", strictness="low")
    listed = mcp.call("memory_list", type="procedural")
    assert DEPLOY in listed
    assert PORT not in listed
    assert PORT in mcp.call("memory_get", id=port["id"])
    assert PORT in mcp.call("memory_profile")
    assert "procedural" in mcp.call("memory_health")

    mcp.call("memory_relate", source_id=deploy["id"], target_id=port["id"], relation_type="depends_on")
    assert "depends_on" in mcp.call("memory_graph", id=port["id"])
    mcp.call("memory_update", id=port["id"], content=PORT.replace("8443", "9443"))
    history = mcp.call("memory_history", query="billing port")
    assert history.index("8443") < history.index("9443")

    mcp.call("memory_delete", id=deploy["id"])
    assert [memory["id"] for memory in box.memories("--forgotten")] == [deploy["id"]]


def test_a_bad_call_is_explained_and_the_server_goes_on(mcp):
    for tool, arguments, hint in [
        ("memory_store", {"type": "semantic", "content": " "}, "needs some text"),
        ("memory_store", {"type": "gossip", "content": PORT}, "gossip"),
        ("memory_get", {"id": "no-such-id"}, "no-such-id"),
        ("memory_search", {"query": "(", "regex": True}, "unclosed"),
    ]:
        succeeded, text = mcp.attempt(tool, **arguments)
        assert not succeeded
        assert hint in text
    mcp.call("memory_health")


def test_the_server_outlives_the_engine_and_ends_with_its_input(box, mcp):
    mcp.call("memory_store", type="semantic", content=PORT)
    box.kill_engine()
    assert PORT in mcp.call("memory_search", query="billing")
    mcp.process.stdin.close()
    assert mcp.process.wait(60) == 0
