"""Make a vault from the shipped template."""

import os
from typing import NamedTuple

from dil.markdown.slugs import slug
from dil.results import Receipt
from dil.vault import Vault, domains, identity, layout, locate, numbering
from dil.vault.transaction import Transaction, transact


class Initialised(NamedTuple):
    path: str
    is_default: bool
    receipt: Receipt


def _template_paths() -> list[str]:
    top = locate.shipped("")
    shared = [
        os.path.relpath(os.path.join(folder, name), top)
        for folder, _, names in os.walk(locate.shipped(layout.SHARED))
        for name in names
    ]
    return [*layout.BOOTSTRAP_FILES, *sorted(shared)]


def init(
    folder: str | os.PathLike[str] | None = None,
    *,
    make_default: bool = False,
    machine: str | None = None,
    assistant: str | None = None,
    dry_run: bool = False,
) -> Initialised:
    """Make a vault, or add what a folder lacks. The user's first vault becomes the default."""
    location = locate.named_location(None if folder is None else os.fspath(folder))
    vault = Vault(location or locate.Location(locate.first_vault(), "new"), machine, assistant)
    vault.dry_run = dry_run
    return _fill(vault, make_default=make_default)


def create_first_vault(vault: Vault) -> None:
    vault.create_on_write = False
    _fill(vault, make_default=True)
    vault.report(f"Made your vault at {vault.root}, and recorded it as the default.")


def _fill(vault: Vault, *, make_default: bool) -> Initialised:
    def plan(transaction: Transaction) -> Receipt:
        has_registry = os.path.lexists(vault.path(layout.DOMAIN_REGISTRY))
        has_tasks = bool(domains.task_folders(vault.root))
        if not locate.is_vault(vault.root):
            numbering.record_home(transaction)
        for path in _template_paths():
            # An empty active/ would hide the tasks of a vault that has its own layout.
            is_unwanted = path.startswith("_shared/domains/") and (has_registry or has_tasks)
            if not is_unwanted and not os.path.lexists(vault.path(path)):
                person = slug(identity.login_name())
                transaction.write(
                    path, locate.template(path).replace('": "human"', f'": "{person}"')
                )
        return transaction.receipt

    # A bad name must stop us before the folder is made.
    vault.machine, vault.assistant  # noqa: B018
    receipt = transact(vault, "init", plan, undoable=False)
    return Initialised(vault.root, adopt(vault, make_default=make_default), receipt)


def adopt(vault: Vault, *, make_default: bool) -> bool:
    """Record the vault as the default if asked to, or if there is none. Returns whether it is."""
    default = locate.recorded_default()
    if vault.dry_run or not (make_default or default is None):
        return default == vault.root
    try:
        locate.record_default(vault.root)
    except OSError:
        if make_default:
            raise
        return False
    return True
