"""The app's real window, driven through tauri-driver. Controls are found by their accessible names."""

from __future__ import annotations

import base64
import contextlib
import http.client
import json
import shutil
import socket
from collections.abc import Callable
from typing import Any

from support import REPOSITORY, Json
from support.sandbox import Sandbox
from support.waiting import PATIENCE, eventually

AXE = REPOSITORY / "frontend/node_modules/axe-core/axe.min.js"
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
ENTER, ESCAPE, CONTROL, BACKSPACE = "\ue007", "\ue00c", "\ue009", "\ue003"
# Errors that mean only that the page was drawn again in the meantime.
TRANSIENT = {"stale element reference", "element click intercepted", "element not interactable", "no such element"}

# A list row matches by part of its text. An open dialog hides the rest of the page, as it does from a person.
FIND = """
const [selector, name] = arguments;
const nameOf = (it) => (it.getAttribute("aria-label") ?? (it.labels?.[0] ?? it).textContent).trim();
const scope = document.querySelector("[role=dialog]") ?? document;
return [...scope.querySelectorAll(selector)].find((it) =>
  it.getClientRects().length > 0 && !it.matches(":disabled, [aria-disabled=true]") &&
  (it.matches("[role=option], [role=menuitemradio]") ? nameOf(it).includes(name) : nameOf(it) === name)) ?? null;
"""
RUN_AXE = """
const done = arguments[0];
const describe = (rule) => rule.nodes.map((node) => `${rule.id}: ${node.html} ${node.failureSummary}`);
axe.run({ preload: false }).then((result) => done(result.violations.flatMap(describe)), (error) => done([`${error}`]));
"""
# The label of a checkbox or a switch, which a click toggles.
LABEL = """
const label = [...document.querySelectorAll("label")].find((it) => it.textContent === arguments[0]);
label?.click();
return Boolean(label);
"""


class DriverError(Exception):
    def __init__(self, reply: Json) -> None:
        super().__init__(f"{reply['error']}: {reply['message']}")
        self.is_transient = reply["error"] in TRANSIENT


class Window:
    """Starts the app in a sandbox whose `env` names a desktop. It ends with the sandbox."""

    def __init__(self, box: Sandbox) -> None:
        tools = REPOSITORY / "target/tools/bin"
        driver = shutil.which("tauri-driver") or shutil.which("tauri-driver", path=tools)
        assert driver, "tauri-driver is missing: run `cargo xtask test window`, which installs it"
        self._port, native_port = _free_ports()
        box.spawn([driver, "--port", self._port, "--native-port", native_port])
        eventually(lambda: _listens(self._port) and _listens(native_port), "tauri-driver")
        options = {"application": str(box.binaries / "taffrail-app"), "args": ["--open"]}
        self._path = "/session"
        started = self._send("POST", "", {"capabilities": {"alwaysMatch": {"tauri:options": options}}})
        self._path += f"/{started['sessionId']}"
        box.cleanup.callback(self._quit)
        self.wait_for("Commands")

    def script(self, source: str, *args: object) -> Any:
        return self._send("POST", "/execute/sync", {"script": source, "args": args})

    def go(self, route: str) -> None:
        """Follow a link such as `/memory?tab=graph`."""
        self.script("location.hash = arguments[0]", route)

    def text(self) -> str:
        return str(self.script("return document.body?.innerText ?? ''"))

    def wait_for(self, text: str) -> None:
        self._eventually(lambda: text.casefold() in self.text().casefold(), repr(text))

    def wait_until_gone(self, text: str) -> None:
        self._eventually(lambda: text.casefold() not in self.text().casefold(), f"{text!r} to go")

    def wait_until_loaded(self) -> None:
        self._eventually(lambda: self.count("[aria-label=Loading]") == 0, "the screen to load")

    def count(self, selector: str) -> int:
        return int(self.script("return document.querySelectorAll(arguments[0]).length", selector))

    def control(self, name: str, selector: str = "button, a, [role=option], [role=menuitemradio]") -> str:
        """Wait for an enabled control. Returns its WebDriver path."""
        found = self._eventually(lambda: self.script(FIND, selector, name), f"the control {name!r}")
        return f"/element/{found[ELEMENT]}"

    def click(self, name: str) -> None:
        self._retry(lambda: self._send("POST", f"{self.control(name)}/click", {}), f"a click on {name!r}")

    def toggle(self, name: str) -> None:
        self._eventually(lambda: self.script(LABEL, name), f"the label {name!r}")

    def fill(self, name: str, text: str) -> None:
        """Type over what a field holds."""
        self._retry(lambda: self._send("POST", f"{self.control(name, 'input, textarea')}/click", {}), repr(name))
        self.press(CONTROL, "a")
        self.type(text or BACKSPACE)

    def type(self, text: str) -> None:
        self._act("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    def press(self, *keys: str) -> None:
        """Press keys together."""
        down = [{"type": "keyDown", "value": key} for key in keys]
        self._act("key", down + [{"type": "keyUp", "value": key} for key in reversed(keys)])

    def command(self, text: str) -> None:
        """Run an entry of the command palette."""
        self.press(CONTROL, "k")
        self.fill("Command", text)
        self.click(text)

    def mouse_down_on(self, name: str) -> None:
        origin = {ELEMENT: self.control(name).rpartition("/")[2]}
        self._act("pointer", [{"type": "pointerMove", "origin": origin, "x": 0, "y": 0}])
        self._act("pointer", [{"type": "pointerDown", "button": 0}])

    def mouse_up(self) -> None:
        self._act("pointer", [{"type": "pointerUp", "button": 0}])

    def accessibility_faults(self) -> list[str]:
        if self.script("return typeof axe") == "undefined":
            self.script(AXE.read_text(encoding="utf-8"))
        return list(self._send("POST", "/execute/async", {"script": RUN_AXE, "args": []}))

    def screenshot(self) -> bytes:
        return base64.b64decode(self._send("GET", "/screenshot"))

    def _act(self, device: str, actions: list[Json] | list[dict[str, str]]) -> None:
        self._send("POST", "/actions", {"actions": [{"type": device, "id": device, "actions": actions}]})

    def _eventually(self, probe: Callable[[], Any], what: str) -> Any:
        try:
            return eventually(probe, what, interval=0.1)
        except AssertionError as error:
            raise AssertionError(f"{error}. The window shows:\n{self.text()}") from None

    def _retry(self, action: Callable[[], object], what: str) -> None:
        def attempt() -> bool:
            try:
                action()
            except DriverError as error:
                if not error.is_transient:
                    raise
                return False
            return True

        self._eventually(attempt, what)

    def _quit(self) -> None:
        with contextlib.suppress(DriverError, OSError, http.client.HTTPException):
            self._send("DELETE", "")

    def _send(self, method: str, path: str, body: Json | None = None) -> Any:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self._port, timeout=PATIENCE)) as connection:
            payload = None if body is None else json.dumps(body)
            connection.request(method, self._path + path, payload, {"Content-Type": "application/json"})
            response = connection.getresponse()
            value = json.load(response)["value"]
        if response.status != 200:
            raise DriverError(value)
        return value


def _free_ports() -> tuple[int, int]:
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
