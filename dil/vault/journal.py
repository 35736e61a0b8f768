"""The journal: a write's whole intent on disk, which can be carried out any number of times.

Renaming the journal into place is the commit. Before it, nothing in the vault has changed.
After it, whoever next holds the lock finishes the work. Callers hold the lock throughout.
"""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from dil.errors import DilError
from dil.markdown import tables
from dil.markdown.text import newline_of
from dil.results import plain
from dil.vault import Vault, files, history, stage
from dil.vault.layout import JOURNAL
from dil.vault.lock import locked


class Step(NamedTuple):
    """One file goes from the digest `before` to `after`. None stands for no file."""

    path: str
    before: str | None
    after: str | None
    staged: str | None = None  # the name of its new content in the stage
    moved_to: str | None = None  # for a removal: where its content must have arrived first
    renamed_from: str | None = None  # for a move that changes no byte, and so stages none
    rows: dict[str, str | None] | None = None  # for an index: the change, should it be redone


class Append(NamedTuple):
    """Rows for a log that was `size` bytes long. `blank` starts the log if there is none."""

    path: str
    size: int
    rows: list[str]
    blank: str


class Journal(NamedTuple):
    entry: history.Entry
    steps: list[Step]
    appends: list[Append]


class Overtaken(Exception):
    """Someone saved a file between our read and our write, and nothing has been changed."""


class Unfinished(DilError):
    """The write is committed, and waits for the disk to work again."""

    exit_code = 4


def commit(vault: Vault, journal: Journal, contents: dict[str, bytes]) -> None:
    """Stage `contents`, by path, commit the journal, and carry it out."""
    draft = stage.path_of(vault, JOURNAL)
    try:
        stage.hide_from_syncthing(vault)
        written = []
        came_from = {step.moved_to: step.path for step in journal.steps}
        for step in journal.steps:
            if step.staged:
                written.append(stage.path_of(vault, step.staged))
                like = vault.real(came_from.get(step.path, step.path))
                files.write_new(written[-1], contents[step.path], like)
        files.write_new(draft, json.dumps(plain(journal)).encode())
        files.flush(*written, draft, stage.path_of(vault))
        os.replace(draft, vault.state_path(JOURNAL))
    except BaseException:
        stage.clear(vault)
        raise
    try:
        files.flush(vault.state_path())
        _carry_out(vault, journal)
    except Overtaken:
        _abandon(vault)
        raise
    except OSError as error:
        if _untouched(vault, journal):
            with suppress(OSError):
                _abandon(vault)
            if not is_pending(vault):
                raise
        message = f"The write is recorded but not finished: {error.strerror}"
        remedy = "Mend that, and the next command finishes the write. Do not repeat it."
        raise Unfinished("unfinished", message, remedy, error.filename) from error


def is_pending(vault: Vault) -> bool:
    return os.path.exists(vault.state_path(JOURNAL))


def recover(vault: Vault) -> None:
    """Finish a write that was cut short, and clear away one that never committed."""
    stage.prepare(vault)
    data = files.read_bytes(vault.state_path(JOURNAL), None)
    if data is None:
        stage.clear(vault)
        return
    try:
        stored = json.loads(data)
        journal = Journal(
            history.entry_of(stored["entry"]),
            [Step(**step) for step in stored["steps"]],
            [Append(**append) for append in stored["appends"]],
        )
    except (ValueError, KeyError, TypeError):
        for name in files.list_names(stage.path_of(vault)):
            stage.keep(vault, name, f"unreadable-journal/{name}")
        _abandon(vault)
        return
    try:
        _carry_out(vault, journal)
    except Overtaken:
        for step in journal.steps:
            if step.staged and step.rows is None:
                stage.keep(vault, step.staged, step.path)
        _abandon(vault)


def recover_if_free(vault: Vault) -> None:
    """For readers: never wait, and carry on where the vault is read-only."""
    if is_pending(vault) and not vault.dry_run:
        try:
            with locked(vault.lock_path, wait=0):
                recover(vault)
        except (DilError, OSError):
            return


def _digest_at(vault: Vault, path: str) -> str | None:
    return files.digest_at(vault.real(path))


def _waiting_at(vault: Vault, step: Step) -> str:
    """The file that the step moves or removes."""
    if step.staged:
        return stage.path_of(vault, step.staged)
    return vault.path(step.renamed_from or step.path)


def _is_waiting(vault: Vault, step: Step) -> bool:
    return os.path.lexists(_waiting_at(vault, step))


def _untouched(vault: Vault, journal: Journal) -> bool:
    return bool(journal.steps) and all(_is_waiting(vault, step) for step in journal.steps)


def _carry_out(vault: Vault, journal: Journal) -> None:
    if _untouched(vault, journal):
        for step in journal.steps:
            if step.rows is None and _digest_at(vault, step.path) not in (step.before, step.after):
                raise Overtaken
    arrivals = {step.path: step.after for step in journal.steps}
    changed: list[str] = []
    for step in journal.steps:
        if _is_waiting(vault, step):
            if step.after is None:
                _remove(vault, step, arrivals.get(step.moved_to or ""), changed)
            elif not _put(vault, step, changed) and step.staged:
                if _untouched(vault, journal):
                    raise Overtaken
                stage.keep(vault, step.staged, step.path)
        changed.append(os.path.dirname(vault.real(step.path)))
    for append in journal.appends:
        changed += _append(vault, append)
    files.flush(*filter(os.path.exists, changed))
    history.add(vault, vault.state_path(JOURNAL), journal.entry)
    stage.clear(vault)


def _remove(vault: Vault, step: Step, arrival: str | None, changed: list[str]) -> None:
    """Remove a file that is as the journal saw it, and for a move, only once it has arrived."""
    if step.moved_to:
        files.flush(*filter(os.path.exists, changed))
        changed.clear()
        if _digest_at(vault, step.moved_to) != arrival:
            return
    if _digest_at(vault, step.path) == step.before:
        files.remove(vault.path(step.path))


def _put(vault: Vault, step: Step, changed: list[str]) -> bool:
    """Put a file in its place, unless that would overwrite what the journal never saw."""
    target = vault.real(step.path)
    changed += files.make_folder(os.path.dirname(target))
    source = _waiting_at(vault, step)
    if files.digest_at(target) in (step.before, step.after):
        files.move(source, target)
    elif step.rows is None:
        return False
    elif (data := files.read_bytes(target, None)) is None:
        files.move(source, target)
    else:
        text = tables.put_rows(data.decode(errors="surrogateescape"), step.rows)
        stage.put(vault, target, text.encode(errors="surrogateescape"))
        files.remove(source)
    if step.renamed_from:
        changed.append(os.path.dirname(source))
    return True


def _append(vault: Vault, append: Append) -> list[str]:
    """Add the rows that are not there yet. Returns what must be flushed."""
    path = vault.real(append.path)
    block = "".join(f"{row}\n" for row in append.rows).encode()
    if not os.path.exists(path) or not os.path.getsize(path):
        stage.put(vault, path, append.blank.encode() + block)
        return []
    with open(path, "rb") as log:
        newline = newline_of(log.readline(4096).decode(errors="replace")).encode()
        log.seek(-1, os.SEEK_END)
        opening = b"" if log.read() == b"\n" else newline
        log.seek(append.size)
        since = log.read()
    block = block.replace(b"\n", newline)
    if block not in since:
        # A full disk or a loss of power can leave the first part of the rows behind.
        torn = since.lstrip(b"\r\n")
        is_torn = torn and block.startswith(torn)
        files.append(path, block[len(torn) :] if is_torn else opening + block)
    return [path]


def _abandon(vault: Vault) -> None:
    files.remove(vault.state_path(JOURNAL))
    files.flush(vault.state_path())
    stage.clear(vault)
