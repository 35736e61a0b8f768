"""Warn of ways to sync a vault that lose data. Everything here only reads."""

import os
import re
import time
from collections.abc import Iterator

from dil import clock
from dil.markdown.text import line_at
from dil.markdown.values import as_list
from dil.results import Finding
from dil.tasks import table
from dil.vault import Vault, cache, domains, files, history, layout, locate

# Old signs of a shared name are let go, so that the warning ends once it has been heeded.
_RECENT_SECONDS = 14 * 86_400
_CLOUD_FOLDER = r"/(Dropbox|OneDrive|Nextcloud|Google ?Drive|iCloud|Mobile Documents)[^/]*/"
_RENAME = "Give each machine a name of its own, as its host name or in DIL_MACHINE."


def findings(vault: Vault) -> list[Finding]:
    checks = (_shared_name, _syncthing, _cloud_folder, _git, _left_behind)
    return [finding for check in checks for finding in check(vault)]


def _warning(code: str, path: str, message: str, remedy: str, line: int | None = None) -> Finding:
    return Finding("warning", code, path, line, message, remedy)


def _text(path: str) -> str:
    data = files.read_bytes(path) if os.path.isfile(path) else None
    return (data or b"").decode("utf-8-sig", errors="replace")


def _shared_name(vault: Vault) -> Iterator[Finding]:
    """Two machines with one name give out the same ids, and write the same scope."""
    signs = {}
    for machine, path, sign in (*_copied_records(vault), *_tasks_of_a_twin(vault)):
        message = f"Two machines seem to be named {machine}: {path} {sign}"
        signs[machine] = _warning("shared-machine-name", path, message, _RENAME)
    yield from signs.values()


def _copied_records(vault: Vault) -> Iterator[tuple[str, str, str]]:
    for machine in sorted(name for name in vault.names("") if name[0] not in "._"):
        folder = f"{machine}/{os.path.dirname(layout.TASK_NUMBERS)}"
        if os.path.isdir(vault.path(folder)) and not os.path.islink(vault.path(machine)):
            for name in filter(layout.conflict_original, sorted(os.listdir(vault.path(folder)))):
                yield machine, f"{folder}/{name}", "is a second version of a file that one writes"


def _tasks_of_a_twin(vault: Vault) -> Iterator[tuple[str, str, str]]:
    def recent(db: cache.Database) -> list[tuple[str, str, str, list[str]]]:
        since = clock.timestamp(time.time() - _RECENT_SECONDS)
        rows = db.execute("SELECT record, id FROM tasks WHERE created_at > ?", (since,)).fetchall()
        records = ((cache.record(db, record), task_id) for record, task_id in rows)
        return [
            (
                record.path,
                record.document.get("created_on"),
                record.document.get("created_at"),
                [task_id, *as_list(record.document.fields.get("previous_ids"))],
            )
            for record, task_id in records
        ]

    tasks = sorted(cache.read(vault, recent, table.TASKS, among="tasks"))
    first_made: dict[tuple[str, str], str] = {}
    for path, machine, _, task_ids in tasks:
        for task_id in task_ids:
            if machine and first_made.setdefault((machine, task_id), path) != path:
                yield machine, path, f"and another task were both made there as {task_id}"
    # This copy's history has every write made here since its oldest entry.
    writes = list(history.newest_first(vault))
    made_here = {os.path.basename(path) for write in writes for path in write.after}
    for path, machine, created_at, task_ids in tasks if writes else ():
        is_known = made_here.intersection(f"{task_id}.md" for task_id in task_ids)
        if machine == vault.machine and created_at > writes[-1].at and not is_known:
            yield machine, path, "was made under that name, but not in this copy"


def _syncthing_folder(vault: Vault) -> str | None:
    folder = os.path.realpath(vault.root)
    while not os.path.exists(os.path.join(folder, ".stfolder")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def _ignore_patterns(folder: str) -> set[str]:
    """The last part of each pattern in `.stignore` and in the files that it includes."""
    text = _text(f"{folder}/.stignore")
    for included in re.findall(r"(?m)^#include +(.*\S)", text):
        text += f"\n{_text(os.path.join(folder, included))}"
    lines = (re.sub(r"^(\(\?[id]\))+|[/*]+$", "", line.strip()) for line in text.split("\n"))
    return {os.path.basename(line) for line in lines if not line.startswith(("!", "//"))}


def _syncthing(vault: Vault) -> Iterator[Finding]:
    if (folder := _syncthing_folder(vault)) is None:
        return
    ignored = _ignore_patterns(folder)
    for name, harm in (
        (layout.STATE, "this machine's lock, journal and undo history"),
        (".git", "a git repository, which it can corrupt"),
    ):
        if os.path.exists(vault.path(name)) and not ignored & {name, "."}:
            pattern = os.path.relpath(os.path.join(os.path.realpath(vault.root), name), folder)
            remedy = f"Add the line /{pattern} to {folder}/.stignore, on every machine."
            yield _warning("synced-state", name, f"Syncthing carries {name}/, {harm}", remedy)


def _cloud_folder(vault: Vault) -> Iterator[Finding]:
    found = re.search(_CLOUD_FOLDER, f"{os.path.realpath(vault.root)}/")
    if found and os.path.isdir(vault.path(".git")):
        message = f"{found[1]} carries .git/, a git repository, which it can corrupt"
        remedy = "Use one engine: move the vault out of that folder, or stop using git in it."
        yield _warning("two-engines", ".git", message, remedy)


def _git(vault: Vault) -> Iterator[Finding]:
    if not os.path.exists(vault.path(".git")):
        return
    attributes = _text(vault.path(".gitattributes"))
    if found := re.search(r"(?m)^[^#\n]*\bmerge=(union|ours)\b", attributes):
        message = f".gitattributes has merge={found[1]}, which doubles or drops a record's lines"
        remedy = "Remove it, and let `dil sync` merge."
        line = line_at(attributes, found.start())
        yield _warning("git-merge-driver", ".gitattributes", message, remedy, line)
    from dil.sync.git_repo import Repo

    repo = Repo(vault, None, vault.path(".git"))
    ignored = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", layout.SHARED)
    paths = [p for p in repo.attempt(*ignored).out.split("\0") if re.search(r"\.(md|json)$", p)]
    if paths:
        message = f"git ignores {len(paths)} shared file(s), such as {paths[0]}, so they stay here"
        remedy = f"`git check-ignore -v` on that path in {vault.root} names the rule to remove."
        yield _warning("git-ignored", paths[0], message, remedy)


def _left_behind(vault: Vault) -> Iterator[Finding]:
    """What lies on the wrong side of the vault's edge."""
    if not (_syncthing_folder(vault) or os.path.exists(vault.path(".git"))):
        return
    for domain in domains.load(vault.root).values():
        if os.path.isabs(domain.task_dir):
            message = f"The tasks of '{domain.name}' are outside the vault, and do not sync with it"
            remedy = "Move them into the vault, or sync their folder too."
            yield _warning("tasks-outside", layout.DOMAIN_REGISTRY, message, remedy)
    inside = os.path.relpath(locate.user_folder("cache"), vault.root)
    if not inside.startswith("."):
        message = f"The cache is in the vault, at {inside}, and syncing corrupts a database"
        yield _warning("synced-cache", inside, message, "Point XDG_CACHE_HOME at another folder.")
