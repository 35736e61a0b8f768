"""Inputs for the speed benchmark that the vault generator does not make."""

import json
import random
import re
import subprocess
from itertools import islice
from pathlib import Path

_CHINESE = "明天 迁移 数据库 服务器 备份 计划 会议 发布 证书 网络 延期 测试 的 了 我们 需要".split()
_ENGLISH = "the backup of a database and its zeppelin checklist needs review before release".split()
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
    with (vault / "_shared/tasks/_meta/change_log.md").open("a") as log:
        for task in (f"OLD-{number}" for number in range(rows // 5)):
            log.write(f"{start} {task} | create | created canonical work task | - |\n")
            log.write(f"{start} {task} | update | status: todo->cancelled | - |\n")
            log.write(f"{start} N/A | update | task_index updated {task} | - |\n" * 3)


def change_notes(vault: Path, files: int) -> None:
    for path in islice(vault.glob("*/*/[dlo]e*s/*.md"), files):
        _write(path, path.read_text("utf-8") + "One more line.\n")


def loose_notes(folder: Path, notes: int) -> None:
    for number in range(notes):
        title = f"Loose {folder.name} {number}"
        _write(folder / f"{title}.md", f"# {title}\n\n{_prose(_ENGLISH, ' ', 5, title)}")


def backlog_project(vault: Path, folder: Path, backlog: str) -> Path:
    """A Backlog.md project with the vault's tasks, in the form that its own command writes."""
    folder.mkdir()
    options = ["--defaults", "--no-git", "--integration-mode", "none"]
    subprocess.run([backlog, "init", "peer", *options], cwd=folder, check=True, capture_output=True)
    for number, path in enumerate(sorted(vault.glob("_shared/domains/*/tasks/active/*.md")), 1):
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
    return folder
