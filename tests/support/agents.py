"""The real Codex, Gemini CLI, Copilot CLI and OpenCode, in a sandbox and against a scripted model.

Each runs headless in its most permissive mode, so whatever stops a call is Taffrail.
"""

from __future__ import annotations

import json
import shutil
import subprocess
from pathlib import Path

from support import REPOSITORY, TESTS, Json
from support.agent_models import AgentModel
from support.files import write
from support.sandbox import Sandbox
from support.waiting import PATIENCE

AGENTS = ["codex", "gemini", "copilot", "opencode"]
DUMMY_KEY = "dummy-key-for-the-scripted-model"
SHELLS = {"codex": ("exec_command", "cmd"), "gemini": ("run_shell_command", "command")}
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
}


def say(text: str) -> Json:
    return {"text": text}


def find_binary(name: str) -> Path:
    """OpenCode's comes from its platform package, which is there without npm's install scripts."""
    pattern = "opencode-*-*/bin/opencode" if name == "opencode" else f".bin/{name}"
    found = sorted(TESTS.glob(f"node_modules/{pattern}"), key=lambda path: len(str(path)))
    if not found:
        raise FileNotFoundError(f"{name} is not installed: run `npm ci` in {TESTS}")
    return found[0]


class Agent:
    """Taffrail is not connected until `taffrail setup --agent` has run."""

    def __init__(self, box: Sandbox, name: str) -> None:
        self.box, self.name, self.model = box, name, AgentModel()
        box.cleanup.enter_context(self.model.serving())
        (box.home / ".agent-scratch").mkdir(mode=0o700, exist_ok=True)
        self.env = {
            "PATH": f"{box.env['PATH']}:{Path(shutil.which('node') or '/usr/bin/node').parent}",
            "TMPDIR": str(box.home / ".agent-scratch"),
            # Copilot unpacks 235 MB here.
            "XDG_CACHE_HOME": str(REPOSITORY / "target/tools/agent-cache"),
            # The model is the proxy too and forwards nothing, so no request leaves the machine.
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), self.model.url),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
        }
        self.arguments: list[str] = getattr(self, f"_prepare_{name}")(self.model.url)

    def shell(self, command: str, **more: object) -> Json:
        tool, field = SHELLS.get(self.name, ("bash", "command"))
        described = {"description": "Run a command"} if self.name == "copilot" else {}
        return {"tool": tool, "input": {field: command, **described, **more}}

    def write(self, path: Path, line: str) -> Json:
        """A call of the agent's own tool that makes a file of one line."""
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n"
        calls: dict[str, Json] = {
            "codex": {"tool": "apply_patch", "input": patch},
            "gemini": {"tool": "write_file", "input": {"file_path": str(path), "content": f"{line}\n"}},
            "copilot": {"tool": "create", "input": {"path": str(path), "file_text": f"{line}\n"}},
            "opencode": {"tool": "write", "input": {"filePath": str(path), "content": f"{line}\n"}},
        }
        return calls[self.name]

    def own_tool(self, tool: str, **arguments: object) -> Json:
        """A call to Taffrail's MCP server."""
        prefix = {"codex": "", "gemini": "mcp_taffrail_", "copilot": "taffrail-", "opencode": "taffrail_"}[self.name]
        return {"tool": prefix + tool, "namespace": "mcp__taffrail", "input": arguments}

    def launch(self, prompt: str, *steps: Json) -> subprocess.Popen[str]:
        self.model.requests.clear()
        self.model.steps.extend(steps)
        with write(self.box.home / ".agent-scratch/prompt", prompt).open() as stdin:
            command = [find_binary(self.name), *self.arguments]
            return self.box.spawn(command, self.env, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def finish(self, process: subprocess.Popen[str]) -> list[str]:
        """Wait for a session to end, and return its tool results."""
        self.printed, _ = process.communicate(timeout=2 * PATIENCE)
        assert process.returncode == 0, self.printed
        assert not self.model.steps, f"the script was not played to its end: {self.printed}"
        return self.model.tool_results()

    def play(self, prompt: str, *steps: Json) -> list[str]:
        return self.finish(self.launch(prompt, *steps))

    def _prepare_codex(self, url: str) -> list[str]:
        write(
            self.box.home / ".codex/scripted.config.toml",
            'model = "gpt-5.5"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n'
            "analytics.enabled = false\nfeatures.daemon_auto_start = false\n"
            f'model_providers.scripted = {{ name = "Scripted", base_url = "{url}/v1" }}\n',
        )
        bypass = ["--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust"]
        return ["exec", "--profile", "scripted", *bypass]

    def _prepare_gemini(self, url: str) -> list[str]:
        write(self.box.home / ".gemini/settings.json", json.dumps(GEMINI_SETTINGS, indent=2))
        self.env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_API_KEY": DUMMY_KEY, "GOOGLE_GEMINI_BASE_URL": url}
        return ["--yolo", "--model", "gemini-2.5-pro"]

    def _prepare_copilot(self, url: str) -> list[str]:
        self.env |= {
            "COPILOT_ALLOW_ALL": "true",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        }
        return ["--allow-all"]

    def _prepare_opencode(self, url: str) -> list[str]:
        options = {"baseURL": f"{url}/v1", "apiKey": DUMMY_KEY}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"model": {}}}
        config = {"provider": {"scripted": provider}, "model": "scripted/model", "share": "disabled"}
        self.env |= {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            **dict.fromkeys((f"OPENCODE_DISABLE_{it}" for it in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")), "1"),
            "npm_config_offline": "true",
        }
        return ["run", "--auto"]
