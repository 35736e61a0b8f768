"""Answers for the bash libraries in scripts/lib, so that those hold no rule of their own."""

import os
import shlex
from collections.abc import Callable
from functools import reduce
from typing import Any

from dil import process
from dil.errors import BadInput, DilError
from dil.markdown import tables
from dil.scripts import wording
from dil.vault import domains, files, locate

# A variable of resolve_domain, and where a domain's entry has its value.
_VARIABLES = {
    "DOMAIN_NAME": "name",
    "ID_PREFIX": "id_prefix",
    "ID_MODE": "id_mode",
    "DEFAULT_OWNER": "default_owner",
    "PATH_TYPE": "path_type",
    "DOMAIN_STATUS": "status",
    "LOG_PRUNE_STRATEGY": "log_prune.strategy",
    "LOG_PRUNE_WINDOW_DAYS": "log_prune.window_days",
    "ARCHIVE_AFTER_DAYS": "archive.after_days",
    "ARCHIVE_YEAR_KEY": "archive.year_key",
    "ARCHIVE_STRATEGY": "archive.strategy",
}
_FOLDERS = {"TASK_DIR": "tasks", "LOG_DIR": "logs", "DATA_DIR": "data"}
_NO_VAULT = "set BASE_DIL to your vault"


def _base(folder: str, root: str) -> str:
    return locate.find(root or None, os.path.join(folder, "script")).root


def _domains(path: str) -> dict[str, Any]:
    registry = domains.read_json(path) if path else None
    if registry is None:
        raise wording.usage(f"domain registry not found: {path or _NO_VAULT}")
    if not isinstance(registry, dict) or not isinstance(registry.get("domains"), dict):
        raise BadInput("bad-registry", f"{path} has no object 'domains'", "Correct it.")
    return dict(sorted(registry["domains"].items()))


def _exports(path: str, root: str, name: str) -> str:
    known = _domains(path)
    if name not in known:
        raise wording.usage(f"unknown domain '{name}' — registered domains: {', '.join(known)}")

    def field(keys: str) -> Any:
        return reduce(
            lambda o, k: o.get(k) if isinstance(o, dict) else None, keys.split("."), known[name]
        )

    values = {variable: field(keys) for variable, keys in _VARIABLES.items()}
    for variable, folder in _FOLDERS.items():
        stored = field(variable.lower()) or f"_shared/domains/{name}/{folder}"
        values[variable] = os.path.join(root, str(stored))
        if not os.path.isabs(values[variable]):
            raise wording.usage(f"{stored} is relative to a vault: {_NO_VAULT}")
    words = (f"{name}={'null' if value is None else value}" for name, value in values.items())
    return shlex.join(["export", *words])


def _registry(path: str) -> str:
    if not path or (text := files.read_text(path)) is None:
        raise wording.usage(f"registry file not found: {path or _NO_VAULT}")
    return text


def _columns(path: str) -> str:
    from dil.vault.project_registry import table_of

    return "\n".join(table_of(_registry(path), path)[0])


def _slugs(path: str) -> str:
    from dil.vault import projects

    return "\n".join(project.slug for project in projects.parse(_registry(path)))


def _cell(row: str, position: str) -> str:
    return "".join((tables.split_row(row) or [])[int(position) :][:1])


_ANSWERS: dict[str, Callable[..., str]] = {
    "base": _base,
    "domains": lambda path: "\n".join(_domains(path)),
    "exports": _exports,
    "columns": _columns,
    "slugs": _slugs,
    "cell": _cell,
    "row": lambda *cells: tables.render_row(cells),
}


def main(argv: list[str]) -> int:
    def answer() -> int:
        if text := _ANSWERS[argv[0]](*argv[1:]):
            print(text)
        return 0

    def report(error: DilError) -> int:
        return (
            wording.Voice("ERR | 3 | ", 3) if argv[0] == "base" else wording.Voice("ERROR: ", 1)
        ).report(error)

    return process.guarded(answer, report)
