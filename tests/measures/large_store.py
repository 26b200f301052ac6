"""A project with a long history: the engine's answers, then the real window's lists."""

from __future__ import annotations

import json
import socket
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

from measures.store_filler import fill, stamp
from measures.timing import since, time_check, time_process
from support import Json
from support.desktop import private_desktop
from support.sandbox import Sandbox
from support.session import Session
from support.waiting import eventually
from support.webdriver import Window

ROUNDS = 5
QUESTION = "why did the image resizer run out of memory"
FRAMES = 120

# Both scripts keep time in the page, since a round trip through the driver takes longer than a frame.
SHOW_ROWS = """
const [route, label, expected] = arguments, start = performance.now();
window.measured = null;
location.hash = route;
const look = () => {
  const list = document.querySelector(`[role=listbox][aria-label=${label}]`);
  if (list?.textContent.includes(expected)) window.measured = { elapsed: performance.now() - start };
  else requestAnimationFrame(look);
};
requestAnimationFrame(look);
"""
SCROLL = """
const [pixels, count] = arguments, list = document.querySelector("[role=listbox]"), frames = [];
window.measured = null;
let last, blank = 0;
const step = () => {
  const now = performance.now(), box = list.getBoundingClientRect();
  if (last) frames.push(now - last);
  last = now;
  const middle = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  if (/^(Loading…)?$/.test(middle?.closest("[role=option]")?.textContent ?? "")) blank++;
  list.scrollTop += pixels;
  if (frames.length < count) requestAnimationFrame(step);
  else window.measured = { frames, blank, moved: list.scrollTop };
};
requestAnimationFrame(step);
"""
# What scrolling costs on this display with none of the app's code.
PLAIN_LIST = """
const list = document.createElement("div");
list.setAttribute("role", "listbox");
list.style.cssText = "position: fixed; inset: 0; overflow: auto; background: white; color: black";
list.innerHTML = `<div role="option" style="height: 74px">${"A row of plain text. ".repeat(12)}</div>`.repeat(200);
document.body.replaceChildren(list);
"""


def measure(box: Sandbox, count: int) -> None:
    fill(box, count)
    start = time.perf_counter()
    box.settle()
    print(f"engine start until ready: {since(start):.0f} ms")
    time_engine(box, count)
    time_hooks(box)
    with private_desktop() as desktop, box.cleanup:
        box.env |= desktop.env
        time_window(Window(box))


def ask(box: Sandbox, method: str, params: Json) -> tuple[float, Json]:
    """One call on the engine's socket, since the CLI lacks some of the window's parameters."""
    request = {"protocol": 1, "version": "0.0.0", "scope": {"folder": str(box.project)}, "method": method}
    body = json.dumps(request | {"params": params}).encode()
    start = time.perf_counter()
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as replies:
        connection.connect(str(box.data / "run/engine.sock"))
        connection.sendall(len(body).to_bytes(4, "big") + body)
        received = replies.read(int.from_bytes(replies.read(4), "big"))
    elapsed, reply = since(start), json.loads(received)
    assert "error" not in reply, f"{method}: {reply['error']}"
    return elapsed, reply["result"]


def time_engine(box: Sandbox, count: int) -> None:
    now = datetime.now(timezone.utc)
    assert ask(box, "receipts.verify", {})[1] == {"intact": True, "entries": 2 * count, "problem": None}
    assert ask(box, "memory.list", {})[1]["total"] >= count
    old = ask(box, "receipts.list", {"session_id": "session-0", "limit": 1})[1]["receipts"][0]["id"]
    calls: list[tuple[str, str, Json, str]] = [
        ("memory.list", "first page", {"limit": 100}, "memories"),
        ("memory.list", "last page", {"limit": 100, "offset": count - 100}, "memories"),
        ("memory.search", "question", {"query": QUESTION}, "hits"),
        ("memory.search", "as the window asks", {"query": QUESTION, "limit": 50, "context": 2}, "hits"),
        ("memory.search", "rare word", {"query": f"build {count // 2}"}, "hits"),
        ("memory.health", "", {}, "memories"),
        ("memory.graph", "", {}, "nodes"),
        ("receipts.list", "first page", {"limit": 150}, "receipts"),
        ("receipts.list", "deep page", {"limit": 150, "before": old}, "receipts"),
        ("receipts.list", "rare text", {"limit": 150, "text": f"# {count // 2}"}, "receipts"),
        ("receipts.stats", "30 days", {"since": stamp(now - timedelta(days=30))}, "checked"),
        ("receipts.stats", "all", {}, "checked"),
    ]
    for method, variant, params, field in calls:
        times, replies = zip(*(ask(box, method, params) for _ in range(ROUNDS)))
        found = replies[0][field]
        size = len(found) if isinstance(found, list) else found
        name = f"{method} {variant}".strip()
        print(f"{name}: median {statistics.median(times):.0f} ms, first {times[0]:.0f} ({size} {field})")


def time_hooks(box: Sandbox) -> None:
    """Alone, and while the engine is counting every receipt."""
    session = Session(box)
    for name, fields in (("SessionStart", {"source": "startup"}), ("UserPromptSubmit", {"prompt": QUESTION})):
        events = (json.dumps(Session(box).event(name, **fields)).encode() for _ in range(ROUNDS))
        median = statistics.median(time_process(session, [session.hook], event)[0] for event in events)
        print(f"{name} hook: median {median:.0f} ms")
    alone = time_check(session, "rm -rf notes")[0]
    with ThreadPoolExecutor() as pool:
        counting = pool.submit(ask, box, "receipts.stats", {})
        time.sleep(0.1)
        print(f"a risky call: {alone:.0f} ms, during receipts.stats {time_check(session, 'rm -rf data')[0]:.0f} ms")
        counting.result()
    session.end()


def time_window(window: Window) -> None:
    def run(script: str, *args: object) -> Json:
        window.script(script, *args)
        return dict(eventually(lambda: window.script("return window.measured"), "the page's figures", interval=0.5))

    def scroll(pixels: int) -> None:
        scrolled = run(SCROLL, pixels, FRAMES)
        frames = sorted(scrolled["frames"])
        print(
            f"  {pixels} px a frame: median {statistics.median(frames):.0f} ms, "
            f"95th percentile {frames[len(frames) * 95 // 100]:.0f}, most {frames[-1]:.0f}; "
            f"{scrolled['blank']} of {FRAMES} frames blank, ending at {scrolled['moved']:.0f} px"
        )

    window.wait_until_loaded()
    for route, label, expected in (("/memory", "Memories", "The "), ("/activity", "Timeline", " # ")):
        print(f"{route} shows rows after {run(SHOW_ROWS, route, label, expected)['elapsed']:.0f} ms")
        for pixels in (0, 40, 400):
            scroll(pixels)
    searched = run(SHOW_ROWS, f"/memory?q={QUESTION}", "Memories", "ran out of memory")
    print(f"a search shows hits after {searched['elapsed']:.0f} ms")
    print("a plain list, for comparison")
    window.script(PLAIN_LIST)
    scroll(40)
