"""What a hit must be."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from dil.errors import BadInput, did_you_mean
from dil.markdown.values import as_day, as_key, as_tags
from dil.memory.search.candidates import Allowed
from dil.vault import Vault, layout, scopes


class Filters(NamedTuple):
    """An empty value lets everything through."""

    scope: str | None = None  # own, machine, shared, a machine's name, or machine/assistant
    type: str | None = None
    project: str | None = None
    tags: Sequence[str] = ()
    since: str | None = None  # a day, or a number of days such as 7d
    include_all: bool = False  # the trash, the archives and the registries too
    folders: Sequence[str] = ()  # under one of these vault folders
    domain: str | None = None  # drops only the files of other domains
    task_statuses: Sequence[str] = ()  # drops only tasks
    not_in: Sequence[str] = ()  # names of folders, at any depth


def allowed_by(vault: Vault, filters: Filters) -> Allowed:
    parts: list[str] = []
    values: list[object] = []

    def require(condition: str, *parameters: object) -> None:
        parts.append(f"({condition})")
        values.extend(parameters)

    def under(folders: Sequence[str], negation: str = "") -> None:
        prefixes = [folder.rstrip("/") + "/" for folder in folders]
        require(
            f"{negation} ({' OR '.join(['instr(path, ?) = 1'] * len(prefixes)) or 0})", *prefixes
        )

    if not filters.include_all:
        require(
            "NOT shelved" if filters.folders else "NOT shelved AND path NOT GLOB '_shared/_meta/*'"
        )
    if filters.folders:
        under(filters.folders)
    for name in filters.not_in:
        require("NOT instr('/' || path, ?)", f"/{name}/")
    if filters.scope in ("shared", layout.SHARED):
        under(scopes.private_folders(vault), "NOT")
    elif filters.scope and filters.scope != "all":
        under([_scope_folder(vault, filters.scope)])
    if filters.type:
        kind = filters.type.lower()
        require("type IN (?, ?, ?)", kind, kind.removesuffix("s"), f"{kind}s")
    if filters.project:
        from dil.vault import projects

        require("project = ? COLLATE NOCASE", projects.canonical(vault, filters.project))
    for tag in as_tags(list(filters.tags)):
        require("instr(tags, ?)", f"\n{as_key(tag)}\n")
    if filters.since:
        require("updated >= ?", _day(filters.since))
    if filters.domain:
        require("IFNULL(task_domain, ?) = ?", filters.domain, filters.domain)
        require(
            "path NOT GLOB '_shared/domains/*/*' OR instr(path, ?) = 1 OR task_domain IS NOT NULL",
            f"_shared/domains/{filters.domain}/",
        )
    if statuses := filters.task_statuses:
        require(f"task_domain IS NULL OR status IN ({', '.join('?' * len(statuses))})", *statuses)
    return Allowed(" AND ".join(parts) or "1", values)


def _scope_folder(vault: Vault, scope: str) -> str:
    if scope in ("own", "local"):
        return vault.require_scope()
    if scope == "machine":
        return vault.machine
    known = [*scopes.all_scopes(vault)[1:], vault.scope or vault.machine]
    known += [name.partition("/")[0] for name in known]
    if scope.strip("/") not in known:
        remedy = "Give own, machine, shared, a machine's name, or machine/assistant."
        raise BadInput(
            "unknown-scope", f"Unknown scope: {scope}", did_you_mean(scope, known) + remedy
        )
    return scope


def _day(since: str) -> str:
    if since.endswith("d") and since[:-1].isdecimal() and len(since) < 7:
        return (date.today() - timedelta(int(since[:-1]))).isoformat()
    if day := as_day(since):
        return day
    remedy = "Give YYYY-MM-DD, or a number of days such as 7d."
    raise BadInput("bad-date", f"{since!r} does not name exactly one day", remedy)
