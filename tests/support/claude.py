"""The real Claude Code, in a sandbox and against the scripted model. It needs no account."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

from support import TESTS, processes
from support.files import write
from support.sandbox import Sandbox
from support.scripted_model import ScriptedModel, Turn
from support.waiting import PATIENCE, eventually

DUMMY_KEY = "dummy-key-for-the-scripted-model"
TOOL_PREFIX = "mcp__plugin_taffrail_taffrail__"


def find_binary() -> Path:
    """The platform package's binary, which is there without npm's install scripts. The glibc one sorts first."""
    found = sorted(TESTS.glob("node_modules/@anthropic-ai/claude-code-*/claude"))
    if not found:
        raise FileNotFoundError(f"Claude Code is not installed: run `npm ci --ignore-scripts` in {TESTS}")
    return found[0]


class Claude:
    """Puts `claude` on the sandbox's PATH. Taffrail is not connected until `taffrail setup` has run."""

    def __init__(self, box: Sandbox) -> None:
        self.box, self.model = box, ScriptedModel()
        box.cleanup.enter_context(self.model.serving())
        self.binary = box.home / "bin/claude"
        self.binary.parent.mkdir(exist_ok=True)
        self.binary.symlink_to(find_binary())
        self.settings = box.home / ".claude/settings.json"
        scratch = box.home / ".scratch"
        scratch.mkdir(mode=0o700)
        self.env = {
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "ANTHROPIC_BASE_URL": self.model.url,
            # The model is the proxy too and forwards nothing, so no request leaves the machine.
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), self.model.url),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
            "CLAUDE_CODE_TMPDIR": str(scratch),
            "XDG_RUNTIME_DIR": str(scratch),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # The real home is a parent of the sandbox, and its CLAUDE.md would be read.
            "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        box.env |= self.env
        first_run_answers = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(box.project): {"hasTrustDialogAccepted": True}},
        }
        write(box.home / ".claude/.claude.json", json.dumps(first_run_answers))

    def command(self, *args: object) -> subprocess.CompletedProcess[str]:
        return self.box.run([self.binary, *args])

    def launch(self, prompt: str, *turns: Turn, allow: Sequence[str] = ("Bash",)) -> Headless:
        """Start a new `claude -p` session. The host allows Bash, so whatever stops a command is Taffrail."""
        self._script(turns)
        allowed = ["--allowedTools", *allow] if allow else []
        command = [self.binary, "-p", prompt, "--permission-mode", "manual", *allowed]
        return Headless(self.model, self.box.spawn(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))

    def play(self, prompt: str, *turns: Turn, allow: Sequence[str] = ("Bash",)) -> list[str]:
        """Run a whole `claude -p` session, and return its tool results."""
        return self.launch(prompt, *turns, allow=allow).finish()

    def open_terminal(self, *turns: Turn) -> Terminal:
        self._script(turns)
        return Terminal(self.box, [str(self.binary), "--permission-mode", "manual"])

    def _script(self, turns: Sequence[Turn]) -> None:
        self.model.requests.clear()
        self.model.turns.extend(turns)


class Headless:
    def __init__(self, model: ScriptedModel, process: subprocess.Popen[str]) -> None:
        self.model, self.process = model, process

    def finish(self) -> list[str]:
        output, _ = self.process.communicate(timeout=2 * PATIENCE)
        assert self.process.returncode == 0, output
        assert not self.model.turns, f"the script was not played to its end: {output}"
        return self.model.tool_results()


class Terminal:
    """Claude Code's own interface, in a private tmux server."""

    def __init__(self, box: Sandbox, command: Sequence[str]) -> None:
        self.box = box
        self._tmux("new-session", "-d", "-x", "200", "-y", "60", *command)
        box.cleanup.callback(self._close, int(self._tmux("display-message", "-p", "#{pane_pid}")))
        self.wait_for("for shortcuts")

    def screen(self) -> str:
        return self._tmux("capture-pane", "-p")

    def wait_for(self, text: str, shown: bool = True) -> None:
        try:
            eventually(lambda: (text in self.screen()) == shown, f"{text!r} to {'appear' if shown else 'go'}")
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.screen()}") from None

    def submit(self, prompt: str) -> None:
        self._tmux("send-keys", "-l", prompt)
        self.wait_for(prompt)
        self._tmux("send-keys", "Enter")

    def answer_dialog(self, key: str) -> None:
        """A dialog ignores keys for a moment after it opens, so press until it goes."""

        def press() -> bool:
            if "Do you want to proceed?" not in self.screen():
                return True
            self._tmux("send-keys", key)
            return False

        eventually(press, "the dialog to take the key", interval=1.5)

    def _tmux(self, *args: str) -> str:
        return self.box.run(["tmux", "-S", self.box.home / ".scratch/tmux", *args]).stdout

    def _close(self, pid: int) -> None:
        self._tmux("kill-server")
        eventually(lambda: not processes.is_running(pid), "Claude Code to exit")
