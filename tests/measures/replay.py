"""Real sessions' prompts and tool calls, subagents' included, put to the hook in order. No call is run."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from support import Json
from support.files import read_lines, write
from support.sandbox import Sandbox
from support.session import Session

HOME = re.compile(r"/(?:home|Users)/[^/]+|/root")
# The host writes these in the user's name, without a UserPromptSubmit event.
NOT_TYPED = ("<command-", "<local-command-", "<bash-", "<task-notification", "[Request interrupted")


def measure(box: Sandbox, folder: Path) -> None:
    calls: Counter[str] = Counter()
    interruptions = malformed = 0
    for transcript in sorted(folder.glob("*.jsonl")):
        if rows := relocated(box, read_lines(transcript)):
            commit_stand_ins(box, rows)
            for tool_call, decision, reason in replay(box, rows):
                calls[tool_call["tool_name"]] += 1
                if decision != "none":
                    interruptions += 1
                    malformed += is_malformed(box, tool_call)
                    shown = json.dumps(tool_call["tool_input"], ensure_ascii=False)[:400]
                    print(f"{transcript.name}: {decision} {tool_call['tool_name']} {shown}\n    {reason[:400]!r}")
    total = sum(calls.values())
    assert total, f"no tool calls in {folder}"
    print(", ".join(f"{tool} {count}" for tool, count in calls.most_common()))
    print(f"calls {total}, interruptions {interruptions} ({100 * interruptions / total:.2f} in 100)")
    print(f"{malformed} of them for commands that bash cannot parse either, as when a transcript cuts them short")
    for receipt in reversed(box.json("receipts", "list")["receipts"]):
        for finding in (it for it in receipt["findings"] if it["rule"].startswith("coach.")):
            print(f"{finding['rule']}, {receipt['decision']['result']}: {receipt['summary']}")


def is_malformed(box: Sandbox, tool_call: Json) -> bool:
    """With -n, bash only parses."""
    return bool(box.run(["bash", "-n"], tool_call["tool_input"].get("command", "")).stderr)


def relocated(box: Sandbox, rows: list[Json]) -> list[Json]:
    """The rows as if the session had been held in the sandbox."""
    rows = [row for row in rows if "cwd" in row]
    if not rows:
        return []
    moves = {rows[0]["cwd"]: str(box.project)}
    if home := HOME.match(rows[0]["cwd"]):
        moves.setdefault(home[0], str(box.home))
    paths = re.compile(rf"(?:{'|'.join(map(re.escape, moves))})(?![\w-])")
    return list(json.loads(paths.sub(lambda found: moves[found[0]], json.dumps(rows))))


def commit_stand_ins(box: Sandbox, rows: list[Json]) -> None:
    """The files that the session read or edited existed, so the guard should find something there."""
    for tool_call in (it for row in rows for it in tool_calls(row) if it["tool_name"] in ("Read", "Edit")):
        path = Path(tool_call["tool_input"]["file_path"]).resolve()
        if path.is_relative_to(box.project) and ".git" not in path.parts and path.suffix and not path.exists():
            box.git("add", "--force", write(path, "{}\n"))
    box.git("commit", "--allow-empty", "-m", "Add a session's files")


def replay(box: Sandbox, rows: list[Json]) -> Iterator[tuple[Json, str, str]]:
    session, seen, reply = Session(box), set(), ""
    results = {it["tool_use_id"]: it for row in rows for it in blocks(row) if it["type"] == "tool_result"}
    session.start()
    for row in rows:
        if prompt := typed_prompt(row):
            session.reply(reply)
            session.prompt(prompt)
            box.settle()
            reply = ""
        elif row["type"] == "assistant":
            reply = "\n".join(block["text"] for block in blocks(row) if block["type"] == "text")
            session.fire("MessageDisplay", delta=reply, final=True)
        for tool_call in tool_calls(row):
            if tool_call["tool_use_id"] not in seen:
                seen.add(tool_call["tool_use_id"])
                answer = session.check(tool_call | {"cwd": row["cwd"]})
                # An interrupted call is left unanswered, so that no approval makes later ones pass.
                if answer.decision == "none":
                    finish(session, tool_call, results.get(tool_call["tool_use_id"], {}))
                yield tool_call, answer.decision, answer.reason
    session.reply(reply)
    session.end()


def finish(session: Session, tool_call: Json, result: Json) -> None:
    content = result.get("content", "")
    output = content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)
    if result.get("is_error"):
        session.fire("PostToolUseFailure", error=output, **tool_call)
    else:
        session.fire("PostToolUse", tool_response={"stdout": output}, **tool_call)


def blocks(row: Json) -> list[Json]:
    content = row.get("message", {}).get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def typed_prompt(row: Json) -> str:
    if row["type"] != "user" or any(row.get(flag) for flag in ("isMeta", "isSidechain", "isCompactSummary")):
        return ""
    text = "\n".join(block["text"] for block in blocks(row) if block["type"] == "text")
    return "" if text.startswith(NOT_TYPED) else text


def tool_calls(row: Json) -> list[Json]:
    agent = {}
    if row.get("data", {}).get("type") == "agent_progress":
        row, agent = row["data"]["message"], {"agent_id": row["data"].get("agentId")}
    uses = (block for block in blocks(row) if block["type"] == "tool_use")
    return [{"tool_name": use["name"], "tool_input": use["input"], "tool_use_id": use["id"], **agent} for use in uses]
