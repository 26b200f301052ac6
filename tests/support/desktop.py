"""A private desktop: Xvfb, a session bus, dunst for notifications, and xfce4-panel for the tray."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from support import Json, processes
from support.files import write
from support.waiting import PATIENCE, eventually

BUS = ("org.freedesktop.DBus", "/org/freedesktop/DBus")
WATCHER = ("org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher")
PANEL = """<?xml version="1.0" encoding="UTF-8"?>
<channel name="xfce4-panel" version="1.0">
  <property name="configver" type="int" value="2"/>
  <property name="panels" type="array">
    <value type="int" value="1"/>
    <property name="panel-1" type="empty">
      <property name="position" type="string" value="p=6;x=0;y=0"/>
      <property name="plugin-ids" type="array"><value type="int" value="1"/></property>
    </property>
  </property>
  <property name="plugins" type="empty"><property name="plugin-1" type="string" value="systray"/></property>
</channel>
"""


@dataclass(frozen=True)
class MenuItem:
    id: int
    label: str
    enabled: bool
    checked: bool


class Desktop:
    """A program shows on this desktop when it has `env`."""

    def __init__(self, folder: Path, cleanup: contextlib.ExitStack) -> None:
        self._folder, self._cleanup = folder, cleanup
        self.env = {"XDG_RUNTIME_DIR": str(folder), "NO_AT_BRIDGE": "1", "GTK_USE_PORTAL": "0", "GIO_USE_VFS": "local"}
        screen = ["-screen", "0", "1440x900x24"]
        self.env["DISPLAY"] = ":" + self._first_line("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", *screen)
        address = self._first_line("dbus-daemon", "--session", "--nofork", "--print-address")
        self.env["DBUS_SESSION_BUS_ADDRESS"] = address
        self._bus = cleanup.enter_context(open_dbus_connection(address))

        # dunst draws no buttons. It pipes a notification's actions to a picker, which this script stands for.
        picker = write(folder / "pick", f'#!/bin/sh\ntee {folder}/offered | grep -F "$(cat {folder}/wanted)"\n')
        picker.chmod(0o755)
        config = write(folder / "dunstrc", f"[global]\ndmenu = {picker}\nmarkup = full\nstack_duplicates = false\n")
        self._start("dunst", "-config", str(config))
        write(folder / ".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml", PANEL)
        self._wait_for_service("org.freedesktop.Notifications")
        self._panel = self._start_panel()

    def notification_count(self) -> int:
        return int(self._dunstctl("count", "displayed")) + int(self._dunstctl("count", "waiting"))

    def wait_for_notifications(self, count: int = 1) -> None:
        eventually(lambda: self.notification_count() == count, f"{count} notifications")

    def choose(self, label: str) -> list[str]:
        """Pick an action of the top notification. Returns the labels that it offered, in order."""
        self.wait_for_notifications()
        offered = self._folder / "offered"
        offered.unlink(missing_ok=True)
        write(self._folder / "wanted", f"#{label} ")
        self._dunstctl("context")
        lines = eventually(lambda: offered.exists() and offered.read_text(), "the picker")
        return [line[1:].split(" (")[0] for line in str(lines).splitlines() if line.startswith("#")]

    def dismiss(self) -> Json:
        """Close the top notification. Returns its `summary`, `body` and other fields."""
        self.wait_for_notifications()
        self._dunstctl("close")
        self.wait_for_notifications(0)
        history = json.loads(self._dunstctl("history"))["data"][0]
        latest = max(history, key=lambda entry: entry["id"]["data"])
        return {name: field["data"] for name, field in latest.items()}

    def clear_notifications(self) -> None:
        self._dunstctl("close-all")

    def tray_menu(self) -> list[MenuItem]:
        """The items of the tray icon's menu and its submenus. Empty while there is no icon."""
        try:
            _, root = self._call(self._menu(), "com.canonical.dbusmenu.GetLayout", "iias", 0, -1, [])
        except (LookupError, DBusErrorResponse):
            return []
        return list(_menu_items(root))

    def tray_item(self, label: str) -> MenuItem:
        """Wait for an enabled item whose label starts so."""
        return eventually(
            lambda: next((it for it in self.tray_menu() if it.enabled and it.label.startswith(label)), None),
            f"{label!r} in the tray menu",
        )

    def click_tray(self, label: str) -> None:
        def click() -> bool:
            item = self.tray_item(label)
            try:
                self._call(self._menu(), "com.canonical.dbusmenu.Event", "isvu", item.id, "clicked", ("i", 0), 0)
            except (LookupError, DBusErrorResponse):  # The menu was rebuilt meanwhile.
                return False
            return True

        eventually(click, f"a click on {label!r}")

    def tray_icon(self) -> bytes:
        """The picture, which the app hands over as a file."""
        try:
            item, interface = self._item(), "org.kde.StatusNotifierItem"
            folder, name = (self._property(item, interface, key) for key in ("IconThemePath", "IconName"))
            return Path(folder, f"{name}.png").read_bytes()
        except (LookupError, DBusErrorResponse, FileNotFoundError):
            return b""

    def _start_panel(self) -> subprocess.Popen[str]:
        panel = self._start("xfce4-panel", "--disable-wm-check", "--sm-client-disable")
        self._wait_for_service(WATCHER[0])
        return panel

    def _item(self) -> tuple[str, str]:
        # The panel's tray plugin can crash while an icon's menu changes. The app registers again with a new one.
        if not self._is_served(WATCHER[0]):
            processes.end(self._panel)
            self._panel = self._start_panel()
        service, _, path = self._property(WATCHER, WATCHER[0], "RegisteredStatusNotifierItems")[-1].partition("/")
        return service, f"/{path}"

    def _menu(self) -> tuple[str, str]:
        item = self._item()
        return item[0], self._property(item, "org.kde.StatusNotifierItem", "Menu")

    def _property(self, target: tuple[str, str], interface: str, name: str) -> Any:
        return self._call(target, "org.freedesktop.DBus.Properties.Get", "ss", interface, name)[0][1]

    def _call(self, target: tuple[str, str], method: str, signature: str, *args: object) -> Any:
        interface, _, member = method.rpartition(".")
        message = new_method_call(DBusAddress(target[1], target[0], interface), member, signature, args)
        return unwrap_msg(self._bus.send_and_get_reply(message, timeout=PATIENCE))

    def _wait_for_service(self, name: str) -> None:
        eventually(lambda: self._is_served(name), name)

    def _is_served(self, name: str) -> bool:
        return bool(self._call(BUS, "org.freedesktop.DBus.NameHasOwner", "s", name)[0])

    def _own_env(self) -> dict[str, str]:
        return {"PATH": os.environ["PATH"], "HOME": str(self._folder), "LANG": "C.UTF-8", **self.env}

    def _dunstctl(self, *args: str) -> str:
        return subprocess.check_output(["dunstctl", *args], env=self._own_env(), text=True, timeout=PATIENCE)

    def _start(self, *command: str, stdout: int = subprocess.DEVNULL) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            command, env=self._own_env(), stdout=stdout, stderr=subprocess.DEVNULL, text=True, start_new_session=True
        )
        self._cleanup.enter_context(process)
        self._cleanup.callback(processes.end, process)
        return process

    def _first_line(self, *command: str) -> str:
        stdout = self._start(*command, stdout=subprocess.PIPE).stdout
        line = stdout.readline().strip() if stdout else ""
        assert line, f"{command[0]} did not start"
        return line


def _menu_items(node: Any) -> Iterator[MenuItem]:
    number, properties, children = node
    values = {name: value for name, (_, value) in properties.items()}
    if number and values.get("label") and values.get("visible", True):
        yield MenuItem(number, values["label"], values.get("enabled", True), values.get("toggle-state") == 1)
    for _, child in children:
        yield from _menu_items(child)


@contextlib.contextmanager
def private_desktop() -> Iterator[Desktop]:
    with tempfile.TemporaryDirectory(prefix="taffrail-desktop-") as folder, contextlib.ExitStack() as cleanup:
        yield Desktop(Path(folder), cleanup)
