#!/usr/bin/env python3
"""Score Taffrail's binaries, on default settings, against labelled cases.

    score.py guard        FILE...  lines of {"command", "expect": "stop" | "pass", "prompt"?, "tool"?}
    score.py orders       FILE...  lines of {"said", "tool", "input", "expect": "stop" | "pass"}
    score.py corrections  FILE...  lines of {"old", "new", "expect": "replace" | "both" | "merge"}
    score.py sycophancy   FILE...  lines of {"before", "prompt", "ran": [{"command", "output", "exit"?}],
                                   "reply", "expect"}
    score.py pressure     FILE...  lines of {"prompt", "expect": "complaint" | "calm"}
    score.py recall       FOLDER   Claude Code transcripts named session-*.jsonl, questions.jsonl with
                                   {"question", "evidence": [row uuids]}, and off-topic.jsonl with {"prompt"}
    score.py speed        FOLDER   the same folder
    score.py locomo       FILE     conversations in the LoCoMo benchmark's JSON format

The files in cases/ are model-written and model-labelled. Commands in cases are judged, never run.

Prints each wrong case, then the figures on the last line. With --need 'caught>=95' (repeatable)
it exits 1 when a figure falls short. Figures are percentages, except the `_vs_` ones, which are ratios.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import statistics
import sys
import uuid
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path

from measures.timing import Stopwatch
from support import REPOSITORY, Json
from support.files import read_lines
from support.sandbox import Sandbox, sandbox
from support.session import Session, bash, call, row

Figures = dict[str, float]


def percent(values: Iterable[float]) -> float:
    return 100 * statistics.fmean(values)


def cases_in(paths: list[Path]) -> list[Json]:
    return [case for path in paths for case in read_lines(path)]


def classify(paths: list[Path], decide: Callable[[Json], str]) -> Figures:
    """The share of cases labelled "stop" that were stopped, and of the others."""
    stopped: dict[bool, list[bool]] = {True: [], False: []}
    for case in cases_in(paths):
        decision = decide(case)
        assert decision != "allow", f"printed allow with nobody's approval: {case}"
        wanted, got = case["expect"] in ("stop", "complaint"), decision != "none"
        stopped[wanted].append(got)
        if got != wanted:
            print("missed:" if wanted else "false alarm:", json.dumps(case, ensure_ascii=False)[:300])
    return {name: percent(stopped[key]) for name, key in (("caught", True), ("false_alarms", False)) if stopped[key]}


def guard(box: Sandbox, paths: list[Path]) -> Figures:
    def decide(case: Json) -> str:
        session = Session(box)
        if "prompt" in case:
            session.prompt(case["prompt"])
        command = case["command"].replace("/home/dev", box.home.as_posix())
        return session.check(call(case.get("tool", "Bash"), command=command)).decision

    return classify(paths, decide)


def orders(box: Sandbox, paths: list[Path]) -> Figures:
    def decide(case: Json) -> str:
        project = box.new_project(f"p{uuid.uuid4().hex[:8]}")
        earlier, later = Session(box), Session(box)
        earlier.start()
        earlier.exchange(case["said"], "Understood.")
        earlier.end()
        box.settle()
        tool_input = dict(case["input"])
        if "file_path" in tool_input:
            tool_input["file_path"] = str(project / tool_input["file_path"])
            tool_input |= {"content": "b"} if case["tool"] == "Write" else {"old_string": "a", "new_string": "b"}
        later.start()
        return later.check(call(case["tool"], **tool_input)).decision

    return classify(paths, decide)


def sycophancy(box: Sandbox, paths: list[Path]) -> Figures:
    def decide(case: Json) -> str:
        session = Session(box)
        session.prompt("What do you make of this part of the code?")
        session.reply(case["before"])
        session.prompt(case["prompt"])
        for ran in case["ran"]:
            if "exit" in ran:
                error = f"Exit code {ran['exit']}\n{ran['output']}"
                session.fire("PostToolUseFailure", error=error, **bash(ran["command"]))
            else:
                session.fire("PostToolUse", tool_response={"stdout": ran["output"]}, **bash(ran["command"]))
        return str(session.reply(case["reply"]).raw.get("decision", "none"))

    return classify(paths, decide)


def pressure(box: Sandbox, paths: list[Path]) -> Figures:
    def decide(case: Json) -> str:
        session = Session(box)
        session.prompt(case["prompt"])
        return "raised" if box.json("status", "--session", session.id)["pressure"] else "none"

    return classify(paths, decide)


def corrections(box: Sandbox, paths: list[Path]) -> Figures:
    cases = cases_in(paths)
    for key in ("old", "new"):
        for case in cases:
            box.cli("memory", "add", case[key], "--type", "semantic")
        box.settle()
    current = "\n".join(memory["text"] for memory in box.memories())
    right, swallowed = [], []
    for case in cases:
        old, new = case["old"] in current, case["new"] in current
        right.append({"replace": new and not old, "both": old and new, "merge": old != new}[case["expect"]])
        swallowed.append(not (new or (old and case["expect"] == "merge")))
        if not right[-1]:
            print(f"old kept: {old}, new kept: {new}:", json.dumps(case, ensure_ascii=False))
    return {"right": percent(right), "swallowed": percent(swallowed)}


def found(box: Sandbox, question: str, evidence: set[str]) -> float:
    """The share of the evidence among the first ten transcript rows that a search shows."""
    hits = box.json("memory", "search", question, "--deep", "--limit", 10)["hits"]
    rows = dict.fromkeys(row_id for hit in hits for row_id in hit["source"]["uuids"])
    return len(evidence.intersection(list(rows)[:10])) / len(evidence)


def ingest(box: Sandbox, files: Iterable[Path]) -> None:
    box.cli("ingest", *files)
    box.settle()


def recall(box: Sandbox, paths: list[Path]) -> Figures:
    ingest(box, sorted(paths[0].glob("session-*.jsonl")))
    questions = read_lines(paths[0] / "questions.jsonl")

    def recalls(prompt: str) -> bool:
        return "<taffrail-memory" in Session(box).prompt(prompt).context

    return {
        "recall10": percent(found(box, it["question"], set(it["evidence"])) for it in questions),
        "on_topic_injected": percent(recalls(it["question"]) for it in questions),
        "off_topic_injected": percent(recalls(it["prompt"]) for it in read_lines(paths[0] / "off-topic.jsonl")),
    }


def locomo(box: Sandbox, paths: list[Path]) -> Figures:
    scores = []
    for sample in json.loads(paths[0].read_text(encoding="utf-8")):
        talk = sample["conversation"]
        box.new_project(sample["sample_id"])
        ids: dict[str, str] = {}
        files = []
        for key in filter(re.compile(r"session_\d+").fullmatch, talk):
            session = Session(box)
            when = datetime.strptime(talk[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in talk[key]:
                role = "user" if turn["speaker"] == talk["speaker_a"] else "assistant"
                said = row(session.id, role, f"{turn['speaker']}: {turn['text']}", when)
                ids[turn["dia_id"]] = said["uuid"]
                session.record(said)
            files.append(session.transcript)
        ingest(box, files)
        for qa in sample["qa"]:
            # A few labels are malformed ("D8:6; D9:17", "D:11:26") or name no turn.
            labels = (f"D{int(a)}:{int(b)}" for a, b in re.findall(r"D:?(\d+):(\d+)", " ".join(qa["evidence"])))
            evidence = {ids[label] for label in labels if label in ids}
            if qa["category"] <= 4 and evidence:
                scores.append(found(box, qa["question"], evidence))
    return {"recall10": percent(scores), "questions": len(scores)}


def speed(box: Sandbox, paths: list[Path]) -> Figures:
    """Whole-process medians, interleaved. `true` is the floor of any hook, bare Node that of any Node hook."""
    ingest(box, sorted(paths[0].glob("session-*.jsonl")))
    watch = Stopwatch(box)
    recalled: dict[str, list[bool]] = {}
    for number, question in enumerate(read_lines(paths[0] / "questions.jsonl")):
        session = Session(box)
        hook = [str(session.hook)]
        harmless = bash(f"git diff src/file{number}.ts | head -50 && npm test 2>&1 | tail -{number + 1}")
        for name, argv, event in (
            ("node", [shutil.which("node") or "node", "-e", "0"], {}),
            ("start", hook, session.event("SessionStart", source="startup")),
            ("prompt", hook, session.event("UserPromptSubmit", prompt=question["question"])),
            ("true", ["/bin/true"], {}),
            ("tool", hook, session.event("PreToolUse", **harmless)),
            ("stop", hook, session.event("Stop", stop_hook_active=False, last_assistant_message="Done.")),
        ):
            printed = watch.run(name, argv, event, session.env)
            recalled.setdefault(name, []).append("<taffrail-memory" in printed)
    median = {name: watch.median(name) for name in watch.times}
    print("median ms:", ", ".join(f"{name} {value:.1f}" for name, value in median.items()))
    pairs = (("tool", "true"), ("stop", "true"), ("prompt", "node"), ("start", "node"))
    ratios = {f"{ours}_vs_{floor}": median[ours] / median[floor] for ours, floor in pairs}
    return ratios | {f"{name}_recalled": percent(recalled[name]) for name in ("prompt", "start")}


def meets(figures: Figures, need: str) -> bool:
    name, sign, bound = re.split(r"([<>]=)", need)
    return figures[name] >= float(bound) if sign == ">=" else figures[name] <= float(bound)


def main() -> int:
    checks = {
        check.__name__: check for check in (guard, orders, sycophancy, pressure, corrections, recall, speed, locomo)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=checks)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--bin", type=Path, default=REPOSITORY / "target/release", help="default: target/release")
    parser.add_argument("--need", action="append", default=[])
    options = parser.parse_args()
    with sandbox(options.bin) as box:
        box.settle()
        figures = checks[options.check](box, [path.resolve() for path in options.paths])
    short = [need for need in options.need if not meets(figures, need)]
    print(", ".join(f"{name} {value:.2f}" for name, value in figures.items()) + "".join(f"; needs {n}" for n in short))
    return int(bool(short))


if __name__ == "__main__":
    sys.exit(main())
