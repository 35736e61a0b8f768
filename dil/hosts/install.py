"""Wire DIL into agent hosts, and take it out again."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from dil.errors import BadInput, Missing
from dil.hosts import launch, places, record
from dil.hosts.draft import Change, Draft
from dil.hosts.launch import Launch, Remote
from dil.hosts.places import Target
from dil.hosts.record import Installation
from dil.results import Receipt
from dil.vault import Vault, agent_hosts, identity, locate
from dil.vault.agent_hosts import Host
from dil.vault.create import create_first_vault
from dil.vault.lock import locked
from dil.vault.transaction import mark_irreversible


class Wired(NamedTuple):
    hosts: list[str]
    changes: list[Change]
    next_steps: list[str]  # what is left for the user to do
    receipt: Receipt


def install(
    vault: Vault,
    hosts: Sequence[str] = (),
    *,
    project: str | None = None,
    remote: Remote | None = None,
    assistant: str | None = None,
) -> Wired:
    """With no `hosts`, those on this machine. `assistant` replaces the host's usual agent name."""
    chosen = _named(hosts) or places.found()
    if not chosen:
        remedy = f"Name one: {', '.join(agent_hosts.HOSTS)}."
        raise Missing("no-host", "No agent host was found on this machine", remedy)
    if assistant and len(chosen) > 1:
        remedy = "Name one host, as in `dil install codex --assistant NAME`."
        raise BadInput("one-name", "--assistant would give several hosts one name", remedy)
    how = launch.over_ssh(vault, remote) if remote else launch.local(vault)
    name = assistant and identity.folder_name(assistant, "--assistant")
    targets = [Target(host, _folder(project), how, name) for host in chosen]

    def plan(draft: Draft) -> None:
        for target in targets:
            _wire(draft, target)
        draft.check()
        if vault.create_on_write and not remote and not vault.dry_run:
            create_first_vault(vault)

    changes, receipt = _carry_out(plan, vault.dry_run)
    steps = [f"{t.host.name}: {step}" for t in targets for step in t.next_steps()]
    if project:
        steps.append(
            "These files name paths of this machine; keep them out of a shared repository."
        )
    if receipt:
        steps.append("Start a new session in each host. `dil doctor` checks the wiring.")
        _close_undo(vault, "install")
    return Wired([host.name for host in chosen], changes, steps, receipt)


def _wire(draft: Draft, target: Target) -> None:
    host, project, how, _ = target
    pieces = target.pieces()
    old = draft.record.installations.get((host.name, project))
    new = Installation(host.name, project, how.place, how.is_remote, pieces)
    draft.record.installations[host.name, project] = new
    for piece in old.pieces if old else ():
        if piece.path not in (kept.path for kept in pieces):
            draft.remove(host.name, piece)
    for piece in pieces:
        draft.add(host.name, piece)


def uninstall(vault: Vault, hosts: Sequence[str] = (), *, project: str | None = None) -> Wired:
    """With no `hosts`, all that are wired. The vault's records stay, and it need not exist."""
    folder = project and os.path.realpath(os.path.expanduser(project))
    wired = [name for name, place in record.load().installations if place == folder]
    chosen = _named(hosts or wired) or places.found()

    def plan(draft: Draft) -> None:
        ended = [draft.record.installations.pop((host.name, folder), None) for host in chosen]
        for host, old in zip(chosen, ended, strict=True):
            # Settings that came from another machine have no record here, but our marks show.
            usual = Target(host, folder, Launch(["dil"], {}, [], ""))
            for piece in old.pieces if old else usual.pieces():
                draft.remove(host.name, piece)
        draft.check()

    changes, receipt = _carry_out(plan, vault.dry_run)
    if receipt:
        _close_undo(vault, "uninstall")
    steps = [
        f"{name} is still wired in {place}; --project removes that."
        for name, place in record.load().installations
        if place and not project and (not hosts or agent_hosts.HOSTS[name] in chosen)
    ]
    return Wired([host.name for host in chosen], changes, steps, receipt)


def _named(names: Sequence[str]) -> list[Host]:
    return list(dict.fromkeys(map(agent_hosts.named, names)))


def _folder(project: str | None) -> str | None:
    if project is None:
        return None
    if not os.path.isdir(folder := os.path.expanduser(project)):
        remedy = "Give --project the folder of the project, such as `.`."
        raise BadInput("no-folder", f"There is no folder {project!r}", remedy, project)
    return os.path.realpath(folder)


def _carry_out(plan: Callable[[Draft], None], dry_run: bool) -> tuple[list[Change], Receipt]:
    if dry_run:
        plan(draft := Draft())
        return draft.changes, draft.receipt(from_disk=False)
    with locked(os.path.join(locate.user_folder("cache"), "install.lock")):
        plan(draft := Draft())
        return [change._replace(text="") for change in draft.changes], draft.commit()


def _close_undo(vault: Vault, operation: str) -> None:
    """The hosts are wired by now, and a vault that cannot be written does not change that."""
    if locate.is_vault(vault.root):
        with suppress(Missing, OSError):
            mark_irreversible(vault, operation)
