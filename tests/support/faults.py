"""A disk, a clock and a model hub that a test can break. None of them reaches beyond the test's own processes."""

from __future__ import annotations

import contextlib
import errno
import glob
import hashlib
import os
import shlex
import subprocess
import threading
from pathlib import Path

import psutil
import pytest

from support import loopback
from support.files import write
from support.sandbox import Sandbox
from support.waiting import eventually

SEED = int(os.environ.get("TAFFRAIL_TEST_SEED", "1"))
IS_FULL_SIZE = os.environ.get("TAFFRAIL_TEST_SIZE") == "full"
NO_MODELS = '{"memory": {"embedder": "none", "reranker": "none"}}'


def without_models(box: Sandbox) -> Sandbox:
    write(box.data / "config.json", NO_MODELS)
    return box


def processes_in(box: Sandbox) -> list[int]:
    """Those whose working folder is in the sandbox, as that of every engine, hook and command is."""
    return [it.pid for it in psutil.process_iter(["cwd"]) if Path(it.info["cwd"] or "").is_relative_to(box.home)]


class SmallDisk:
    """Puts the data folder on a file system of its own, in a mount namespace that the sandbox's binaries enter."""

    def __init__(self, box: Sandbox) -> None:
        self.box = box
        box.data.mkdir()
        script = 'mount -t tmpfs -o size=16m,mode=700 data "$0" && echo mounted && exec sleep infinity'
        holder = box.spawn(["unshare", "-Urm", "sh", "-c", script, box.data], stdout=subprocess.PIPE)
        assert holder.stdout
        if not holder.stdout.readline():
            pytest.skip("this system lets no user mount a file system in a namespace")
        self._enter = ["nsenter", "-t", str(holder.pid), "-U", "-m", "--preserve-credentials"]
        self.data = Path(f"/proc/{holder.pid}/root{box.data}")
        (self.data / "config.json").write_text(NO_MODELS)
        for name in ("taffrail", "taffrail-hook"):
            inside = shlex.join([*self._enter, "sh", "-c", 'cd "$0" && exec "$@"'])
            wrapper = f'#!/bin/sh\nexec {inside} "$PWD" {shlex.quote(str(box.binaries / name))} "$@"\n'
            write(box.home / "inside" / name, wrapper).chmod(0o755)
        box.binaries = box.home / "inside"
        box.cleanup.callback(box.attempt, "engine", "stop")

    def fill(self) -> None:
        with (self.data / "ballast").open("ab", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(b"x" * 4096)
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def free(self) -> None:
        (self.data / "ballast").unlink()

    def remount(self, mode: str) -> bool:
        """Making it read-only fails while a file is open for writing."""
        return self.box.run([*self._enter, "mount", "-o", f"remount,bind,{mode}", self.box.data]).returncode == 0


class Clock:
    """Starts an engine whose time of day a test sets, through libfaketime."""

    def __init__(self, box: Sandbox) -> None:
        places = ("/usr/lib/*/faketime", "/usr/lib*/faketime")
        libraries = [path for place in places for path in glob.glob(f"{place}/libfaketimeMT.so.1")]
        assert libraries, "libfaketime is not installed: run `cargo xtask test engine`"
        self.box, self._offset = box, box.home / "clock"
        self.env = {
            "LD_PRELOAD": libraries[0],
            "FAKETIME_TIMESTAMP_FILE": str(self._offset),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
        }
        self.set("+0")
        self.start_engine()

    def start_engine(self) -> None:
        self.box.spawn([self.box.binaries / "taffrail", "engine", "run"], self.env)
        eventually(lambda: self.box.attempt("engine", "status").returncode == 0, "the engine to start")

    def set(self, offset: str) -> None:
        """From the true time, such as `-3h` or `+400d`."""
        write(self._offset.with_suffix(".new"), offset + "\n").replace(self._offset)


class Hub(loopback.Server):
    """Serves the models that the suite has downloaded, to a sandbox with an empty cache of its own."""

    def __init__(self, box: Sandbox) -> None:
        super().__init__(_HubHandler)
        self.source = Path(box.env.pop("HF_HUB_CACHE", f"{box.env['HF_HOME']}/hub"))
        self.cache = box.home / "models/hub"
        self.downloads: list[str] = []
        self.is_stalling = self.is_down = False
        self.closing = threading.Event()
        box.env |= {"HF_HOME": str(self.cache.parent), "HF_ENDPOINT": self.url, "NO_PROXY": "127.0.0.1"}
        box.cleanup.enter_context(self.serving())
        box.cleanup.callback(self.closing.set)


class _HubHandler(loopback.Handler):
    server: Hub

    def _headers(self) -> bytes:
        owner, model, _, revision, name = self.path.strip("/").split("/")
        path = self.server.source / f"models--{owner}--{model}/snapshots/{revision}/{name}"
        content = b"" if self.server.is_down else path.read_bytes()
        self.send_response(403 if self.server.is_down else 200)
        self.send_header("content-length", str(len(content)))
        self.send_header("etag", hashlib.sha256(self.path.encode()).hexdigest())
        self.send_header("x-repo-commit", revision)
        self.end_headers()
        return content

    def do_HEAD(self) -> None:
        self._headers()

    def do_GET(self) -> None:
        self.server.downloads.append(Path(self.path).name)
        with contextlib.suppress(ConnectionError):
            content = self._headers()
            if self.server.is_stalling and self.path.endswith(".safetensors"):
                self.wfile.write(content[:100_000])
                self.server.closing.wait()
            else:
                self.wfile.write(content)
