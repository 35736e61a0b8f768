"""The domain registry: which kinds of task there are, and in which folders."""

import json
import os
from typing import Any, NamedTuple

from dil.errors import BadInput, Missing, did_you_mean
from dil.vault import files, layout


class Domain(NamedTuple):
    name: str
    label: str
    order: float
    task_dir: str  # a vault path, or absolute if it lies outside the vault
    prefix: str
    automatic: bool
    default_owner: str
    archive_after_days: int
    settings: dict[str, Any]  # its entry in the registry; empty if it is only built in


class TaskFolder(NamedTuple):
    path: str
    domain: str
    archived: bool


_BUILT_IN = {"work": {"id_mode": "external"}, "personal": {"id_prefix": "DIL"}}


def read_json(path: str) -> Any:
    """The content of a JSON file, or None if there is no such file."""
    text = files.read_text(path)
    try:
        return None if text is None else json.loads(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        message = f"{path}:{error.lineno} is not valid JSON: {error.msg}"
        remedy = "Correct that line. JSON allows no comments and no comma after a last item."
        raise BadInput("bad-json", message, remedy, path, line=error.lineno) from None
    except RecursionError:
        raise BadInput("bad-json", f"{path} nests too deeply", "Flatten it.", path) from None


def load(root: str) -> dict[str, Domain]:
    return of(root, read_json(os.path.join(root, layout.DOMAIN_REGISTRY)))


def of(root: str, registry: Any) -> dict[str, Domain]:
    """The registered domains in file order, then `work` and `personal` if those are missing."""
    path = os.path.join(root, layout.DOMAIN_REGISTRY)
    try:
        entries = {} if registry is None else registry["domains"]
        found = {name: _domain(root, name, entry) for name, entry in entries.items()}
    except (TypeError, ValueError, KeyError, AttributeError):
        from dil.vault.schemas import violations

        causes = "; ".join(v.message for v in violations("domain-registry", registry))
        remedy = "Correct it; schema/domain-registry.schema.json gives the form."
        raise BadInput("bad-registry", f"{path} is not valid: {causes}", remedy, path) from None
    for name, entry in _BUILT_IN.items():
        found.setdefault(name, _domain(root, name, entry)._replace(settings={}))
    return found


def _domain(root: str, name: str, entry: dict[str, Any]) -> Domain:
    folder = os.path.normpath(entry.get("task_dir") or f"_shared/domains/{name}/tasks")
    order = entry.get("display_order")
    return Domain(
        name=name,
        label=str(entry.get("briefing_label") or entry.get("name") or name),
        order=999 if order is None else float(order),
        task_dir=folder.removeprefix(os.path.join(root, "")),
        prefix=(entry.get("id_prefix") or _BUILT_IN.get(name, {}).get("id_prefix", "")).strip(),
        automatic=(entry.get("id_mode") or "auto").strip().lower() != "external",
        default_owner=(entry.get("default_owner") or "").strip(),
        archive_after_days=int((entry.get("archive") or {}).get("after_days") or 0),
        settings=entry,
    )


def registered(root: str, name: str | None = None) -> Domain:
    """The registered or used domain of this name, or with none the first that has automatic ids."""
    path = os.path.join(root, layout.DOMAIN_REGISTRY)
    if not os.path.exists(path):
        remedy = (
            "Run `dil init` on this vault to add one. With Obsidian Sync, turn on"
            ' "Sync all other types" on each device instead: it leaves out JSON by default.'
        )
        raise Missing("no-domain-registry", f"Missing domain registry: {path}", remedy, path)
    in_use = {folder.domain for folder in task_folders(root)}
    known = [d for d in load(root).values() if d.settings or d.name in in_use]
    for domain in known:
        if domain.name.lower() == name.lower() if name else domain.automatic:
            return domain
    raise unknown_domain(name or "(none has automatic ids)", [domain.name for domain in known])


def unknown_domain(name: str, known: list[str]) -> BadInput:
    remedy = f"{did_you_mean(name, known)}The domains are: {', '.join(known)}."
    return BadInput("unknown-domain", f"Unknown domain: {name}", remedy)


def task_folders(root: str) -> list[TaskFolder]:
    """Every folder that holds tasks, once each, in the order in which tasks are discovered."""
    found: dict[str, TaskFolder] = {}

    def add(path: str, domain: str, archived: bool = False) -> bool:
        exists = os.path.isdir(os.path.join(root, path))
        if exists:
            found.setdefault(path, TaskFolder(path, domain, archived))
        return exists

    for name, domain in load(root).items():
        if not add(f"{domain.task_dir}/active", name):
            add(domain.task_dir, name)
        for year in sorted(files.list_names(os.path.join(root, domain.task_dir, "archived"))):
            add(f"{domain.task_dir}/archived/{year}", name, archived=True)
    for name in _BUILT_IN:
        add(f"_shared/tasks/{name}", name)
    return list(found.values())


def folder_for_new_task(root: str, domain: Domain) -> str:
    """`active/`, unless the domain has only a flat folder."""
    for folder in task_folders(root):
        if folder.domain == domain.name and not folder.archived:
            is_flat = folder.path == domain.task_dir
            names = files.list_names(os.path.join(root, folder.path)) if is_flat else []
            if "archived" not in names or any(name.endswith(".md") for name in names):
                return folder.path
    return f"{domain.task_dir}/active"
