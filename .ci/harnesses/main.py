"""Runs the real Codex, Gemini CLI and Claude Code, each set up by `loom setup`.

Usage: main.py [SCENE…], with loom and the three harnesses on the PATH.
"""

import json
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from model import Call, Script, Step
from programs import Machine

SENTENCE = "Money is kept in whole cents."
FROZEN = "The API is frozen."
PLUGIN = Path(__file__).resolve().parents[2] / "plugin"


class Team:
    """A repository with a locked file, a governed folder, and a worktree for each harness."""

    def __init__(self, top: Path, harnesses: dict[str, str]) -> None:
        self.top, self.machine, self.main = top, Machine(top / "home"), top / "main"
        self.machine.write(".gitconfig", "[user]\nname = loom\nemail = loom@example.com\n")
        self.machine.write(".profile", f"PATH={shlex.quote(self.machine.environment()['PATH'])}\n")
        self.machine.run(top, "git", "init", "--quiet", "main")
        (self.main / "api.txt").write_text("v1\n")
        self.machine.run(self.main, "sh", "-c", "git add . && git commit -qm Start")
        self.loom("init", "--agents", ",".join([*harnesses.values(), "EXT"]))
        self.loom("captain", "init", "--key", f"{top}/home/key")
        for harness, code in harnesses.items():
            self.loom("setup", harness, "--as", code, "--worktree", f"../{harness}")
        self.loom("decide", FROZEN, "--topic", "api", "--paths", "api.txt", "--lock")

    def loom(self, *arguments: str) -> str:
        return self.machine.run(self.main, "loom", *arguments, LOOM_KEY=f"{self.top}/home/key")

    def play(self, harness: str, steps: list[Step], *flags: str) -> Script:
        return self.machine.session(harness, self.top / harness, steps, *flags)

    def write(self, harness: str, path: str, text: str) -> Call:
        if harness == "codex":
            lines = "".join(f"+{line}\n" for line in text.splitlines())
            patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"
            return Call("apply_patch", patch)
        name = "Write" if harness == "claude" else "write_file"
        return Call(name, {"file_path": f"{self.top}/{harness}/{path}", "content": text})

    def after_mail(self, code: str, text: str, step: Call | str) -> Step:
        def send(_: str) -> Call | str:
            self.loom("send", "--as", "EXT", "--to", code, "--topic", "news", text)
            return step

        return send


def first_shown(script: Script, words: str) -> int:
    """Before which step the model was first shown some words."""
    places = [at for at, request in enumerate(script.requests) if words in request]
    assert places, f"never shown {words!r}: {script.output}{script.requests[-1][-3000:]}"
    return places[0]


def acknowledge(request: str) -> Call:
    [*_, name] = re.findall(r"COD-MSG-[\w-]+\.md", request)
    return Call("ack", {"file": name}, is_mcp=True)


def agree(top: Path) -> None:
    """Codex proposes, and the other two learn of that from their briefs alone, and consent."""
    team = Team(top, {"codex": "COD", "gemini": "GEM", "claude": "CLA"})
    proposal = {"to": "GEM,CLA", "topic": "money", "agreement": SENTENCE, "paths": ["pay/"]}
    send = Call("send", proposal | {"mode": "course-maintenance"}, is_mcp=True)
    assert first_shown(team.play("codex", [send, "Proposed."]), "you are COD") == 0
    for harness in ("gemini", "claude"):
        assert first_shown(team.play(harness, [acknowledge, "Agreed."]), SENTENCE) == 0
    row = json.loads(team.loom("query", "--json", "--topic", "money"))
    assert row["in_force"] and row["signed_by"] == ["CLA", "COD", "GEM"], row
    assert team.loom("status").count("a hook last ran") == 3
    team.loom("verify")


def work(top: Path, harness: str) -> None:
    """One harness meets each moment of a working session."""
    team = Team(top, {harness: "AZL"})
    team.loom("decide", SENTENCE, "--topic", "money", "--paths", "pay/")
    stamped = "coord/AZL-EXT/AZL-MSG-A000-05-23-13-05-"
    script = team.play(
        harness,
        [
            Call("permit", {"paths": ["api.txt"], "reason": "None."}, is_mcp=True),
            team.write(harness, "pay/total.txt", "cents\n"),
            team.after_mail("AZL", "Which port?", team.write(harness, "free.txt", "x\n")),
            team.write(harness, f"{stamped}sound.md", "---\nback_reference: null\n---\nHi.\n"),
            team.write(harness, f"{stamped}broken.md", "---\nback_reference: gone.md\n---\n"),
            team.write(harness, "coord/AZL-EXT/EXT-ACK-A000-05-23-13-05-x.md", "x\n"),
            *([Call("Read", {"file_path": f"{top}/claude/api.txt"})] * (harness == "claude")),
            team.write(harness, "api.txt", "v2\n"),
            "Finished.",
            "Finished all the same.",
        ],
    )
    assert first_shown(script, "These agreements govern") == 2
    assert first_shown(script, "Which port?") == 3
    assert "signature:" in (team.main / f"{stamped}sound.md").read_text()
    assert first_shown(script, "back-reference-unresolved") == 5
    assert first_shown(script, "in the name of EXT") == 6
    assert first_shown(script, "is locked by") == len(script.requests) - 2
    assert first_shown(script, "before you stop") == len(script.requests) - 1
    assert script.requests[-1].count("you are AZL. Text") == 1
    assert (top / harness / "api.txt").read_text() == "v1\n"
    assert (top / harness / "pay/total.txt").exists()


def sandbox(top: Path) -> None:
    """A command in Codex's sandbox can write to the record, from a linked worktree or the main."""
    team = Team(top, {"codex": "AZL"})
    team.loom("setup", "codex", "--as", "BOW")
    for folder in ("codex", "main"):
        command = Call("exec_command", {"cmd": f"loom send --to EXT --topic {folder} Hello."})
        script = team.machine.session("codex", top / folder, [command, "Sent."])
        assert first_shown(script, "awaiting-reply from EXT") == 1


def compaction(top: Path) -> None:
    """Gemini CLI, which has no event for it, gets its brief again once it has been compacted."""
    team = Team(top, {"gemini": "AZL"})
    team.machine.compacts_at = 0.02
    long, short = (team.write("gemini", f"{n}.txt", "word " * n) for n in (2000, 1))
    # It compacts only before a prompt, and the mail brings a second one.
    script = team.play("gemini", [long, team.after_mail("AZL", "Hi.", "Done."), short, "Done."])
    compacted = first_shown(script, "Work goes on.")
    assert "you are AZL" not in script.requests[compacted]
    assert "you are AZL" in script.requests[compacted + 1]


def plugin(top: Path) -> None:
    """The plugin does the same for a worktree that is only bound."""
    team = Team(top, {})
    team.machine.run(team.main, "git", "worktree", "add", "--quiet", "../claude")
    team.machine.run(top / "claude", "loom", "agent", "add", "EXT", LOOM_KEY=f"{top}/home/key")
    for folder in (PLUGIN, PLUGIN.parent):
        team.machine.run(top, "claude", "plugin", "validate", str(folder))
    read = Call("Read", {"file_path": f"{top}/claude/api.txt"})
    steps: list[Step] = [read, team.write("claude", "api.txt", "v2\n"), "Stopped."]
    script = team.play("claude", steps, "--plugin-dir", str(PLUGIN))
    assert first_shown(script, "you are EXT") == first_shown(script, "loom:loom") == 0
    assert first_shown(script, "is locked by") == 2


def main() -> None:
    scenes = {"agree": agree, "sandbox": sandbox, "plugin": plugin, "compaction": compaction}
    for name in sys.argv[1:] or [*scenes, "codex", "gemini", "claude"]:
        # A sandbox may write to /tmp in any case, which would prove nothing.
        top = Path(tempfile.mkdtemp(dir="/var/tmp")).resolve()
        try:
            scenes[name](top) if name in scenes else work(top, name)
        finally:
            shutil.rmtree(top, ignore_errors=True)
        print(f"harnesses: {name} passed", flush=True)


if __name__ == "__main__":
    main()
