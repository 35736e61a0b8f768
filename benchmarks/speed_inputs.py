"""Inputs for the speed benchmark that the vault generator does not make."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from hashlib import sha256
from itertools import islice
from pathlib import Path

from dil.vault import layout

SCRIPTS = Path(__file__).resolve().parent.parent / "scripts"
_CHINESE = "明天 迁移 数据库 服务器 备份 计划 会议 发布 证书 网络 延期 测试 的 了 我们 需要".split()
_ENGLISH = "the backup of a database and its zeppelin checklist needs review before release".split()
_LEDGER = (layout.TASK_INDEX, layout.TASK_LOG, layout.TASK_COUNTER)
_BACKLOG_STATUS = {
    "in_progress": "In Progress",
    "done": "Done",
    "cancelled": "Done",
    "retired": "Done",
}


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def _prose(words: list[str], joiner: str, lines: int, seed: object) -> str:
    chance = random.Random(str(seed))
    return "".join(joiner.join(chance.choices(words, k=20)) + "\n" for _ in range(lines))


def add_chinese(vault: Path, notes: int) -> None:
    for number in range(notes):
        _write(vault / f"笔记/{number}.md", _prose(_CHINESE, "", 10, number))


def add_large_notes(vault: Path) -> None:
    for number in range(3):
        _write(vault / f"large/{number}.md", _prose(_ENGLISH, " ", 48_000, number))


def lengthen_log(vault: Path, rows: int) -> None:
    """Most of a real log's rows are of creation and the index; a fifth change a status."""
    start = "| 2020-01-01T00:00:00Z | codex | model |"
    with (vault / layout.TASK_LOG).open("a") as log:
        for task in (f"OLD-{number}" for number in range(rows // 5)):
            log.write(f"{start} {task} | create | created canonical work task | - |\n")
            log.write(f"{start} {task} | update | status: todo->cancelled | - |\n")
            log.write(f"{start} N/A | update | task_index updated {task} | - |\n" * 3)


def backlog_project(vault: Path, folder: Path, backlog: str) -> Path:
    """A Backlog.md project with the vault's tasks, in the form that its own command writes."""
    folder.mkdir()
    options = ["--defaults", "--no-git", "--integration-mode", "none"]
    subprocess.run([backlog, "init", "peer", *options], cwd=folder, check=True, capture_output=True)
    _backlog_tasks(vault, folder)
    return folder


def _backlog_tasks(vault: Path, folder: Path, most: int | None = None) -> None:
    paths = sorted(vault.glob("_shared/domains/*/tasks/active/*.md"))[:most]
    for number, path in enumerate(paths, 1):
        _, header, body = path.read_text("utf-8").split("---\n", 2)
        fields = dict(re.findall(r"(?m)^(\w+): (.*)", header))
        title = json.loads(fields["title"])
        _write(
            folder / f"backlog/tasks/task-{number} - {title.replace(' ', '-')}.md",
            f"---\nid: TASK-{number}\ntitle: {fields['title']}\n"
            f"status: {_BACKLOG_STATUS.get(fields['status'], 'To Do')}\nassignee: []\n"
            f"created_date: '{fields['date']}'\nlabels: []\ndependencies: []\n---\n\n"
            "## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\n"
            f"{body.strip()}\n<!-- SECTION:DESCRIPTION:END -->\n",
        )


def settle() -> None:
    """The cache compares the content of a file that is under two seconds old, so wait that long."""
    os.sync()
    time.sleep(2)


def run_dil(*arguments: str) -> dict:
    done = subprocess.run([SCRIPTS / "dil", *arguments, "--json"], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"dil {arguments} failed:\n{done.stdout}{done.stderr}")
    return json.loads(done.stdout)


class Inputs(dict):
    """The values for one run's arguments. The method of each name makes it on first use."""

    def __init__(self, scratch: Path, size: int, number: int) -> None:
        super().__init__(scratch=scratch, n=number)
        self.scratch, self.vault, self.number = scratch, scratch / "vault", number
        self.folder, self.imported = scratch / f"inputs/{number}", size // 10

    def __missing__(self, name: str) -> object:
        return self.setdefault(name, getattr(self, name)())

    def filled(self, value: object) -> object:
        if isinstance(value, dict):
            return {key: self.filled(item) for key, item in value.items()}
        return list(map(self.filled, value)) if isinstance(value, list) else value.format_map(self)

    def task(self) -> str:
        return run_dil("task", "add", "For a run")["id"]

    def note(self) -> str:
        return run_dil("remember", f"For run {self.number}", "--text", "A fact.")["path"]

    def profile(self) -> str:
        return f"laptop/codex/profiles/context/run-{self.number}.md"

    def proposal(self) -> Path:
        note = self["note"]
        text = f"# Run {self.number}\n\n- A fact. [[{note.removesuffix('.md')}]]\n"
        source = {"path": note, "based_on": sha256((self.vault / note).read_bytes()).hexdigest()}
        proposal = {"profiles": [{"path": self["profile"], "text": text}], "archive": [source]}
        _write(self.folder / "proposal.json", json.dumps(proposal))
        return self.folder / "proposal.json"

    def remote(self) -> Path:
        subprocess.run(["git", "init", "-q", "--bare", self.scratch / "remote.git"], check=True)
        return self.scratch / "remote.git"

    def _passages(self) -> dict[str, str]:
        titles = (f"Loose {self.number} {number}" for number in range(self.imported))
        return {title: f"# {title}\n\n{_prose(_ENGLISH, ' ', 5, title)}" for title in titles}

    def loose_notes(self) -> Path:
        for title, text in self._passages().items():
            _write(self.folder / f"{title}.md", text)
        return self.folder

    def agent_files(self) -> Path:
        sections = (f"#{text}\n" for text in self._passages().values())
        _write(self.folder / "AGENTS.md", "".join(sections))
        return self.folder

    def backlog(self) -> Path:
        _write(self.folder / "backlog/config.yml", f"project_name: run-{self.number}\n")
        _backlog_tasks(self.vault, self.folder, self.imported)
        return self.folder

    def synced(self) -> None:
        for path in islice(self.vault.glob("*/*/[dlo]e*s/*.md"), 500):
            _write(path, path.read_text("utf-8") + "One more line.\n")

    def doubled_id(self) -> None:
        """What Syncthing leaves when two agents gave out one id without seeing each other."""
        before = {path: (self.vault / path).read_bytes() for path in _LEDGER}
        for path in (run_dil("task", "add", "There", "--assistant", "opencode")["path"], *_LEDGER):
            file = self.vault / path
            file.rename(file.with_suffix(".sync-conflict-20270101-120000-ABCDEFG.md"))
        for path, data in before.items():
            (self.vault / path).write_bytes(data)
        run_dil("task", "add", "Here")

    def pushed_elsewhere(self) -> None:
        other = self.scratch / "desktop"
        if not other.exists():
            run_dil("sync", "--remote", str(self["remote"]))
            run_dil("init", str(other), "--from", str(self["remote"]), "--machine", "desktop")
        for command in (["task", "add", "There"], ["sync"]):
            run_dil(*command, "--base", str(other), "--machine", "desktop")
        run_dil("task", "add", "Here")

    def no_cache(self) -> None:
        shutil.rmtree(self.scratch / ".cache", ignore_errors=True)
        settle()

    def hot(self) -> None:
        subprocess.run([SCRIPTS / "hot_tool.sh", "clear"], check=True, capture_output=True)

    def jira_tool(self) -> None:
        """A stand-in that answers at once, so that only our side is timed."""
        _write(tool := self.folder / "jira", f"#!/bin/sh\necho 'OK | J-{self.number} | created'\n")
        tool.chmod(0o755)
        os.environ["JIRA_TOOL"] = str(tool)
