"""Starts each real harness against a scripted model, with a cleared environment and a dummy key."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from model import Script, Step, serving


@dataclass
class Machine:
    """A scratch account."""

    home: Path
    # The share of its context window at which Gemini CLI compacts a session.
    compacts_at: float = 0.5

    def environment(self) -> dict[str, str]:
        (self.home / "tmp").mkdir(parents=True, exist_ok=True)
        return {"PATH": os.environ["PATH"], "HOME": str(self.home), "TMPDIR": f"{self.home}/tmp"}

    def write(self, name: str, text: str) -> None:
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def run(self, folder: Path, *command: str, **variables: str) -> str:
        done = subprocess.run(
            command,
            cwd=folder,
            env=self.environment() | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
            check=False,
            start_new_session=True,
        )
        assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
        return done.stdout + done.stderr

    def session(self, harness: str, folder: Path, steps: list[Step], *flags: str) -> Script:
        """Plays a whole script. The flags stand for what `loom setup` tells the user to approve."""
        with serving(steps) as script:
            command, variables = getattr(self, harness)(script.url)
            # Whatever else a harness tries to reach ends at the scripted server, which refuses it.
            fence = {"HTTPS_PROXY": script.url, "HTTP_PROXY": script.url, "NO_PROXY": "127.0.0.1"}
            script.output = self.run(folder, *command, *flags, **variables, **fence)
        assert not script.steps, f"{harness} stopped before {script.steps[0]}: {script.output}"
        return script

    def codex(self, url: str) -> tuple[list[str], dict[str, str]]:
        settings = [
            "model=gpt-5.5",
            "model_provider=scripted",
            "check_for_update_on_startup=false",
            "analytics.enabled=false",
            "features.plugins=false",
            "features.apps=false",
            "model_providers.scripted.name=scripted",
            f"model_providers.scripted.base_url={url}/v1",
            "model_providers.scripted.env_key=DUMMY_KEY",
        ]
        flags = [f"--config={it}" for it in settings]
        flags += ["--trust", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]
        return ["codex", "exec", *flags, "Work."], {"DUMMY_KEY": "dummy"}

    def gemini(self, url: str) -> tuple[list[str], dict[str, str]]:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"compressionThreshold": self.compacts_at},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.write(".gemini/settings.json", json.dumps(settings))
        variables = {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        edits = ["--approval-mode", "auto_edit"]
        return ["gemini", "-m", "gemini-2.5-pro", *edits, "-p", "Work."], variables

    def claude(self, url: str) -> tuple[list[str], dict[str, str]]:
        variables = {
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        return ["claude", "--permission-mode", "acceptEdits", "-p", "Work."], variables
