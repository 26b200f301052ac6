"""The tray app: how soon it notifies, and how much memory it holds as its window opens and closes."""

from __future__ import annotations

import contextlib
import re
import statistics
import time
from pathlib import Path
from typing import Any

from jeepney import MatchRule
from jeepney.bus_messages import Monitoring
from jeepney.io.blocking import open_dbus_connection
from jeepney.low_level import HeaderFields
from Xlib import X, display, error, protocol  # type: ignore[import-untyped, unused-ignore]

from measures.timing import since
from support.desktop import Desktop, private_desktop
from support.sandbox import Sandbox
from support.session import Session
from support.waiting import PATIENCE, eventually

REQUESTS = 10
# Time for a page to load, or for a closed one's memory to be given back.
SETTLE_SECONDS = 2


def measure(box: Sandbox, openings: int) -> None:
    with private_desktop() as desktop, box.cleanup:
        box.env |= desktop.env
        Session(box).start()
        app = box.spawn([box.binaries / "taffrail-app"])
        eventually(lambda: box.json("engine", "wait")["reviewers"], "the app to connect")
        desktop.tray_item("Quit")
        time.sleep(SETTLE_SECONDS)
        with contextlib.closing(display.Display(desktop.env["DISPLAY"])) as screen:
            assert not find_window(screen), "the app opened its window unasked"
            print("before any window:", memory_of(app.pid))
            times = notification_times(box, desktop)
            print(f"hook's start to Notify: median {statistics.median(times):.0f} ms, most {max(times):.0f}")
            print(f"after {REQUESTS} requests:", memory_of(app.pid))
            for opening in range(1, openings + 1):
                box.run([box.binaries / "taffrail-app"]).check_returncode()
                window = eventually(lambda: find_window(screen), "the window")
                time.sleep(SETTLE_SECONDS)
                while_open = memory_of(app.pid)
                close(screen, window)
                eventually(lambda: not find_window(screen), "the window to close")
                if opening in (1, openings) or opening % 5 == 0:
                    time.sleep(SETTLE_SECONDS)
                    print(f"opening {opening}: open: {while_open}; closed: {memory_of(app.pid)}")


def notification_times(box: Sandbox, desktop: Desktop) -> list[float]:
    times = []
    with open_dbus_connection(desktop.env["DBUS_SESSION_BUS_ADDRESS"]) as bus:
        rule = MatchRule(interface="org.freedesktop.Notifications", member="Notify")
        bus.send_and_get_reply(Monitoring().BecomeMonitor([rule.serialise()]))
        for _ in range(REQUESTS):
            session = Session(box, attended=False)
            session.start()
            time.sleep(1)
            start = time.perf_counter()
            held = session.hold("rm -rf notes")
            while bus.receive(timeout=PATIENCE).header.fields.get(HeaderFields.member) != "Notify":
                pass
            times.append(since(start))
            box.cli("approvals", "deny", box.pending()["id"])
            assert held.answer().decision == "deny"
            desktop.wait_for_notifications(0)
            # A further Notify about this request must not count for the next.
            with contextlib.suppress(TimeoutError):
                while True:
                    bus.receive(timeout=0.2)
    return times


def find_window(screen: Any) -> Any:
    for window in screen.screen().root.query_tree().children:
        with contextlib.suppress(error.BadWindow):
            if window.get_wm_name() == "Taffrail" and window.get_attributes().map_state == X.IsViewable:
                return window
    return None


def close(screen: Any, window: Any) -> None:
    """What a window manager sends for a click on the close button."""
    data = (32, [screen.intern_atom("WM_DELETE_WINDOW"), X.CurrentTime, 0, 0, 0])
    kind = screen.intern_atom("WM_PROTOCOLS")
    window.send_event(protocol.event.ClientMessage(window=window, client_type=kind, data=data))
    screen.flush()


def memory_of(pid: int) -> str:
    tree = process_tree(pid)
    return f"app {pss(pid):.1f} MB PSS, tree of {len(tree)} {sum(map(pss, tree)):.1f} MB"


def process_tree(pid: int) -> list[int]:
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(") ")[2].split()[1])
    tree = [pid]
    for member in tree:
        tree.extend(child for child, parent in parents.items() if parent == member)
    return tree


def pss(pid: int) -> float:
    """In millions of bytes. A process that has ended holds none."""
    try:
        rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return sum(map(int, re.findall(r"^Pss: +(\d+) kB", rollup, re.MULTILINE))) * 1024 / 1e6
