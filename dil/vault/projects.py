"""The project registry, and which project a caller is working in."""

import os
from typing import NamedTuple

from dil.errors import did_you_mean
from dil.markdown import tables
from dil.markdown.values import as_key, as_list
from dil.vault import Vault, files, layout
from dil.vault.identity import Named

GENERAL = "general"


class Project(NamedTuple):
    slug: str
    aliases: list[str]
    domain: str
    name: str
    status: str
    parent: str
    anchor_task: str
    repo_path: str
    owner: str
    description: str


def parse(text: str) -> list[Project]:
    return [
        Project(
            row["slug"].strip("`"),
            as_list(row.get("aliases")),
            *(row.get(column, "") for column in Project._fields[2:]),
        )
        for _, row in tables.keyed_rows(text, "slug")
        if row["slug"]
    ]


def load(vault: Vault) -> list[Project]:
    return parse(vault.read(layout.PROJECT_REGISTRY) or "")


def canonical(vault: Vault, name: str) -> str:
    """The slug that a slug or an alias stands for. An unregistered name stands for itself."""
    projects = load(vault)
    slugs = {as_key(alias): p.slug for p in reversed(projects) for alias in p.aliases}
    slugs |= {as_key(project.slug): project.slug for project in projects}
    return slugs.get(as_key(name.strip()), name.strip())


def for_writing(vault: Vault, name: str) -> str:
    """Like `canonical`, and says so if an unregistered name looks like a slip."""
    slug = canonical(vault, name)
    known = [project.slug for project in load(vault)]
    if slug not in known and (guess := did_you_mean(slug, known)):
        vault.report(f"{slug} is not a registered project. {guess}".rstrip())
    return slug


def current(vault: Vault, given: str | None = None, folder: str | None = None) -> Named:
    """The given project, else the one whose `repo_path` holds the working directory."""
    if given:
        return Named(for_writing(vault, given), "--project")
    repositories = {
        os.path.join(os.path.realpath(path), ""): project.slug
        for project in reversed(load(vault))
        if os.path.isabs(path := os.path.expanduser(project.repo_path.strip("`")))
    }
    if repositories:
        here = os.path.join(os.path.realpath(folder or os.getcwd()), "")
        for place in (here, _in_main_checkout(here)):
            if holding := [path for path in repositories if place.startswith(path)]:
                return Named(repositories[max(holding, key=len)], "working directory")
    return Named(GENERAL, "default")


def _in_main_checkout(here: str) -> str:
    """The same place in the main checkout, if `here` is in a linked git worktree."""
    top = here.rstrip("/")
    while top and not os.path.exists(f"{top}/.git"):
        top = top.rpartition("/")[0]
    if not os.path.isfile(f"{top}/.git"):
        return here
    pointer = (files.read_text(f"{top}/.git") or "").removeprefix("gitdir:").strip()
    main, is_worktree, _ = os.path.realpath(os.path.join(top, pointer)).partition(
        "/.git/worktrees/"
    )
    return main + here[len(top) :] if is_worktree else here
