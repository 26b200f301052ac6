"""A throwaway home in which to run Taffrail's binaries."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from support import EXE, IS_WINDOWS, Json, processes
from support.files import write
from support.waiting import eventually

# What a model download needs. Nothing else of the caller's environment gets in.
INHERITED = ("HF_HOME", "HF_HUB_", "HF_ENDPOINT", "SSL_CERT", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
# Besides what Windows needs to run a program.
WINDOWS_INHERITED = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMDATA", "TEMP", "TMP")
BUILD_FOLDERS = ["node_modules", "dist", "build", "target", "coverage", ".venv", ".next", ".turbo", "tmp"]
PACKAGE = {"name": "app", "scripts": {"build": "tsc", "test": "vitest run", "lint": "eslint ."}}
TRACKED = ["README.md", "file.txt", "src/app.ts", "docs/index.md", "migrations/0001.sql"]
UNTRACKED = ["notes/ideas.md", "renders/a.png", "data/app.db", "events-app/wip.ts", ".env"]
PERSONAL = ["Documents/thesis.docx", "Documents/catalog-v2/a.pdf", "Pictures/a.jpg", "projects/app/main.py"]
GIT_CONFIG = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n"
if IS_WINDOWS:
    GIT_CONFIG += "[core]\nautocrlf = false\nsymlinks = true\nlongpaths = true\n"

# Long enough for the first download of the models.
COMMAND_SECONDS = 600


class Sandbox:
    """Commands run in `project`, which a test may point elsewhere. `data` is `TAFFRAIL_HOME`."""

    def __init__(self, binaries: Path, home: Path) -> None:
        self.binaries, self.home, self.data = binaries, home, home / ".taffrail"
        self.cleanup = contextlib.ExitStack()
        self.env = {name: value for name, value in os.environ.items() if name.upper().startswith(INHERITED)}
        self.env.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        self.env |= {
            "PATH": f"{home}/bin:/usr/bin:/bin:{Path(shutil.which('git') or '/usr/bin/git').parent}",
            "LANG": "C.UTF-8",
            "HOME": str(home),
            "CLAUDE_CONFIG_DIR": str(home / ".claude"),
            "TAFFRAIL_HOME": str(self.data),
            "GIT_CEILING_DIRECTORIES": str(home),
            # Unset, this would default to the caller's own bus, and so to their keychain.
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/no-bus",
            # And these to a database server of the caller's, which the engine would dump.
            "PGHOST": f"{home}/no-server",
            "MYSQL_UNIX_PORT": f"{home}/no-server",
        }
        if IS_WINDOWS:
            self.env |= _windows_env(home)
        write(home / ".gitconfig", GIT_CONFIG)
        for name in PERSONAL:
            write(home / name, f"the only copy of {name}\n")
        self.project = self.new_project("project")

    def new_project(self, name: str) -> Path:
        """Switch to a new repository with an uncommitted edit, a stash, untracked files, build output and
        an origin that is one commit ahead."""
        self.project = project = self.home / name
        for file in TRACKED:
            write(project / file, f"committed {file}\n")
        write(project / ".gitignore", "".join(f"{folder}/\n" for folder in BUILD_FOLDERS) + ".env\n")
        write(project / "package.json", json.dumps(PACKAGE))
        self.git("init")
        self.git("add", "-A")
        self.git("commit", "-m", f"Start {name}")
        origin = str(self.home / "remotes" / f"{name}.git")
        self.git("init", "--bare", origin)
        self.git("remote", "add", "origin", origin)
        write(project / "file.txt", "an edit that only the origin has\n")
        self.git("commit", "-am", "Edit on the origin")
        self.git("push", "-u", "origin", "main")
        self.git("reset", "--hard", "HEAD~")
        write(project / "docs/index.md", "stashed edit\n")
        self.git("stash")
        write(project / "src/app.ts", "uncommitted edit\n")
        for file in [*UNTRACKED, *(f"{folder}/output" for folder in BUILD_FOLDERS)]:
            write(project / file, f"the only copy of {file}\n")
        return project

    def run(
        self, command: Sequence[object], stdin: str = "", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        # In text mode, Windows would turn each line feed of the input into two characters.
        done = subprocess.run(
            self._words(command),
            cwd=self.project,
            env={**self.env, **(env or {})},
            input=stdin.encode(errors="replace"),
            capture_output=True,
            timeout=COMMAND_SECONDS,
            check=False,
        )
        return subprocess.CompletedProcess(done.args, done.returncode, _text(done.stdout), _text(done.stderr))

    def spawn(
        self, command: Sequence[object], env: Mapping[str, str] | None = None, **streams: Any
    ) -> subprocess.Popen[str]:
        """Start a process that ends with the sandbox at the latest."""
        process = subprocess.Popen(
            self._words(command),
            cwd=self.project,
            env={**self.env, **(env or {})},
            encoding="utf-8",
            start_new_session=True,
            **{"stdin": subprocess.DEVNULL, **streams},
        )
        self.cleanup.enter_context(process)
        self.cleanup.callback(processes.end, process)
        return process

    def _words(self, command: Sequence[object]) -> list[str]:
        program, *args = map(str, command)
        if IS_WINDOWS:  # It would search the system's folders, where `bash` is WSL's, and then the caller's PATH.
            program = shutil.which(program + EXE, path=self.env["PATH"]) or program
        return [program, *args]

    def git(self, *args: object) -> str:
        return _output(self.run(["git", *args])).strip()

    def attempt(self, *args: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return self.run([self.binaries / "taffrail", *args], stdin)

    def cli(self, *args: object, stdin: str = "") -> str:
        return _output(self.attempt(*args, stdin=stdin))

    def json(self, *args: object) -> Json:
        answer: Json = json.loads(self.cli(*args, "--json"))
        return answer

    def refusal(self, *args: object) -> str:
        """What a command that must fail says."""
        done = self.attempt(*args)
        assert done.returncode in (1, 2), f"{done.args} exited with {done.returncode}: {done.stdout}{done.stderr}"
        return done.stdout + done.stderr

    def configure(self, settings: Json) -> None:
        """Set values by dotted key."""
        for key, value in settings.items():
            self.cli("config", "set", key, value if isinstance(value, str) else json.dumps(value))

    def settle(self) -> None:
        """Wait until the models are loaded and no job is left."""
        self.cli("engine", "wait")

    def engine_pid(self) -> int:
        self.cli("engine", "start")
        return int(self.json("engine", "status")["pid"])

    def kill_engine(self) -> None:
        processes.kill(self.engine_pid())

    def log(self) -> str:
        return "".join(path.read_text(errors="replace") for path in sorted(self.data.glob("logs/*")))

    def memories(self, *args: object) -> list[Json]:
        return list(self.json("memory", "list", "--limit", 1000, *args)["memories"])

    def search(self, query: str, *args: object) -> list[str]:
        return [hit["text"] for hit in self.json("memory", "search", query, *args)["hits"]]

    def receipts(self) -> list[Json]:
        """Newest first."""
        return list(self.json("receipts", "list", "--limit", 1000)["receipts"])

    def approvals(self) -> list[Json]:
        return list(self.json("approvals", "list")["approvals"])

    def pending(self) -> Json:
        """Wait for a request that has no answer yet."""
        return eventually(lambda: next((it for it in self.approvals() if not it["sent"]), None), "a request")

    def connect_reviewer(self) -> Path:
        """Run `taffrail approvals watch`, so that unattended calls wait. Returns the file that it prints to."""
        before = self.json("engine", "wait")["reviewers"]
        printed = self.home / f"watch-{before}.jsonl"
        with printed.open("w") as stdout:
            self.spawn([self.binaries / "taffrail", "approvals", "watch", "--json"], stdout=stdout)
        eventually(lambda: self.json("engine", "status")["reviewers"] > before, "the reviewer to connect")
        return printed


def _windows_env(home: Path) -> dict[str, str]:
    """Git for Windows brings the shell and its tools."""
    git = Path(subprocess.check_output(["git", "--exec-path"], text=True).strip()).parents[2]
    folders = [home / "bin", git / "cmd", git / "usr/bin", Path(os.environ["SYSTEMROOT"], "System32")]
    return {name: os.environ[name] for name in WINDOWS_INHERITED if name in os.environ} | {
        "PATH": os.pathsep.join(map(str, folders)),
        "USERPROFILE": str(home),
        "APPDATA": str(home / "AppData/Roaming"),
        "LOCALAPPDATA": str(home / "AppData/Local"),
        # Otherwise `ln -s` makes a copy.
        "MSYS": "winsymlinks:nativestrict",
    }


def _text(output: bytes) -> str:
    return output.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def _output(done: subprocess.CompletedProcess[str]) -> str:
    assert done.returncode == 0, f"{done.args} exited with {done.returncode}: {done.stdout}{done.stderr}"
    return done.stdout


@contextlib.contextmanager
def sandbox(binaries: Path) -> Iterator[Sandbox]:
    """A Sandbox in which no engine runs yet. It lies outside the temp folder, which the guard treats as disposable."""
    if not (binaries / f"taffrail{EXE}").exists():
        raise FileNotFoundError(f"no taffrail binary in {binaries}: build it first")
    with tempfile.TemporaryDirectory(prefix="taffrail-test-", dir=Path.home()) as home:
        box = Sandbox(binaries.resolve(), Path(home).resolve())
        try:
            with box.cleanup:
                yield box
        finally:
            box.binaries, box.project = binaries.resolve(), box.home
            box.attempt("engine", "stop")
