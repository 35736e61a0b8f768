"""Read a Backlog.md project, as version 1.52 writes it."""

import os
import re
from glob import glob
from typing import NamedTuple

from dil.errors import BadInput, DilError
from dil.importers import origins
from dil.importers.origins import Skipped
from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.markdown.values import as_list
from dil.vault import layout

_ROOT_CONFIG = "backlog.config.yml"
_NOT_TASKS = {
    "archive": "It was archived, which is how Backlog.md deletes.",
    "drafts": "It is a draft. Promote it in Backlog.md and import again.",
    "milestones": "It is a milestone; its tasks have its title as their subcategory.",
}


class Item(NamedTuple):
    path: str
    id: str
    document: Document
    is_completed: bool  # moved to completed/


class Backlog(NamedTuple):
    folder: str
    name: str
    statuses: list[str]  # in the order of the board's columns
    milestones: dict[str, str]  # titles by id
    items: list[Item]
    skipped: list[Skipped]


def id_key(reference: str) -> str:
    """`TASK-001.01`, `task-1.1` and `1.1` are one id."""
    return ".".join(number.lstrip("0") for number in re.findall("[0-9]+", reference))


def read(given: str) -> Backlog:
    """`given` is the project, or its backlog folder."""
    folder, config = _locate(given)
    statuses = as_list(config.fields.get("statuses")) or ["To Do", "In Progress", "Done"]
    backlog = Backlog(folder, config.get("project_name"), statuses, {}, [], [])
    for name in sorted(glob("*/**/*.md", root_dir=folder, recursive=True), key=_id_order):
        path = os.path.join(folder, name)
        try:
            _add(backlog, path, name.split("/")[:-1])
        except DilError as error:
            backlog.skipped.append(origins.refused(path, error))
    return backlog


def _id_order(name: str) -> list[str]:
    return [layout.natural_key(os.path.basename(name).partition(" ")[0]), name]


def _add(backlog: Backlog, path: str, parents: list[str]) -> None:
    if parents[-1] == "milestones":
        document = frontmatter.parse(origins.read_source(path))
        backlog.milestones[document.get("id")] = document.get("title")
    if parents[0] not in ("tasks", "completed"):
        other = f"It is no task. `dil import markdown` takes the folder {parents[0]}/."
        backlog.skipped.append(Skipped(path, _NOT_TASKS.get(parents[0], other)))
        return
    document = frontmatter.parse(origins.read_source(path))
    frontmatter.require_editable(document, path)
    if not document.get("id") or not document.get("title"):
        raise BadInput("not-a-task", f"{path} has no id or no title", "Add them to its header.")
    backlog.items.append(Item(path, document.get("id"), document, parents[0] == "completed"))


def _settings(path: str) -> Document:
    text = origins.read_source(path) if os.path.isfile(path) else ""
    return frontmatter.parse(f"---\n{text.removeprefix('---')}\n---\n")


def _locate(given: str) -> tuple[str, Document]:
    at_root = _settings(os.path.join(given, _ROOT_CONFIG))
    for name in filter(None, (at_root.get("backlog_directory"), "backlog", ".backlog", ".")):
        folder = os.path.normpath(os.path.join(given, name))
        if any(os.path.isdir(os.path.join(folder, part)) for part in ("tasks", "completed")):
            return folder, at_root if at_root.fields else _settings(f"{folder}/config.yml")
    remedy = "Name the project's folder, which holds backlog/tasks/."
    raise BadInput("not-a-backlog", f"{given} is not a Backlog.md project", remedy, given)
