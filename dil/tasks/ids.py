"""Give out task ids. One that was ever in use is never given out again."""

import re
from collections.abc import Iterator
from itertools import islice

from dil.errors import BadInput, Conflict, Missing
from dil.tasks import counter, ledger, store
from dil.vault import Vault, domains, files, layout, locate, numbering
from dil.vault.domains import Domain
from dil.vault.transaction import Transaction


def _numbers_in_use(transaction: Transaction, prefix: str) -> list[int]:
    """What file names, the index and the log show, so that a lost task keeps its id.

    Only the highest number of a range decides, so the long files are searched for higher ones.
    """
    listings = store.listings(transaction)
    held = (f"\n{task_id}" for _, task_id in store.oddly_named(transaction, listings))
    names = "".join([*listings.values(), *held])
    named = list(map(int, re.findall(rf"\n{prefix}-([0-9]{{1,18}}+)", names)))
    lowest = _above(named, numbering.HOME_RANGE)
    indexed = ledger.indexed_numbers(transaction.read(layout.TASK_INDEX) or "", prefix, lowest)
    return [*named, *indexed, *_logged(transaction.vault, prefix, lowest)]


def _logged(vault: Vault, prefix: str, lowest: int = 0) -> Iterator[int]:
    for passage in files.passages(vault.real(layout.TASK_LOG)):
        yield from ledger.created_numbers(passage, prefix, lowest)


def allocate(transaction: Transaction, domain: Domain) -> tuple[str, str | None]:
    return allocate_many(transaction, domain, 1)[0]


def allocate_many(
    transaction: Transaction, domain: Domain, count: int
) -> list[tuple[str, str | None]]:
    """The next ids of an automatic domain, each with any change of the counter, for the log."""
    vault, prefix = transaction.vault, domain.prefix
    if not re.fullmatch("[A-Z]+", prefix):
        message = f"The domain '{domain.name}' has no id_prefix of capital letters"
        raise BadInput("bad-registry", message, "Give it one.", layout.DOMAIN_REGISTRY)
    text = transaction.read(layout.TASK_COUNTER) or locate.template(layout.TASK_COUNTER)
    stored = counter.read(text).get(prefix, counter.FIRST_ID)
    if stored is None:
        message = f"Invalid next_id for prefix {prefix} in {vault.path(layout.TASK_COUNTER)}"
        raise Missing("bad-counter", message, "Run `dil reconcile`.", layout.TASK_COUNTER)
    in_use = _numbers_in_use(transaction, prefix)
    top, next_id, allocated = max(in_use, default=0), stored, []
    for number in islice(_free_numbers(transaction, in_use, stored), count):
        top = max(top, number)
        before = number if top in numbering.HOME_RANGE else next_id
        next_id = top + 1
        change = f"counter {prefix} next_id: {before}->{next_id}" if before != next_id else None
        allocated.append((f"{prefix}-{number}", change))
    if next_id != stored:
        who = {"last_allocator": vault.actor, "last_model": " ".join(vault.model.split())}
        text = counter.write(text, prefix, domain.name, next_id, **who)
        transaction.write(layout.TASK_COUNTER, text, "counter")
    return allocated


def _free_numbers(transaction: Transaction, in_use: list[int], stored: int) -> Iterator[int]:
    """The sequence, on the home machine; then the machine's own blocks; then new ones."""
    machine = transaction.vault.machine
    shares = numbering.shares(transaction)
    home = numbering.home_of(shares)
    if home is None:
        numbering.record_home(transaction)
    if home in (None, machine):
        first = _above(in_use, numbering.HOME_RANGE)
        # Once blocks are in use the counter follows them, and says nothing of the sequence.
        if stored in numbering.HOME_RANGE:
            first = max(first, stored)
        elif first == numbering.HOME_RANGE.start:
            first = counter.FIRST_ID
        yield from range(first, numbering.HOME_RANGE.stop)
    for start in numbering.blocks_of(shares, machine):
        block = range(start, start + numbering.BLOCK_SIZE)
        yield from range(_above(in_use, block), block.stop)
    for start in numbering.free_blocks(shares, machine, in_use):
        numbering.record_block(transaction, start)
        yield from range(start, start + numbering.BLOCK_SIZE)
    remedy = "Add a domain with another id_prefix to the domain registry."
    raise Missing("no-free-block", "Every block of task numbers is taken", remedy)


def _above(in_use: list[int], numbers: range) -> int:
    return max(filter(numbers.__contains__, in_use), default=numbers.start - 1) + 1


def require_unused(transaction: Transaction, task_id: str) -> None:
    """Refuse an external id that is taken, or that an automatic domain may give out."""
    vault = transaction.vault
    remedy = f"See it with `dil show {task_id}`, or give another id."
    for path in store.paths_of(transaction, task_id)[:1]:
        raise Conflict(
            "duplicate-id", f"Task file already exists: {vault.path(path)}", remedy, path
        )
    remedy = "Its file is gone. Restore that from a backup, or give another id."
    if store.index_rows(transaction, task_id):
        raise Conflict("duplicate-id", f"Task ID already present in index: {task_id}", remedy)
    prefix, _, number = task_id.partition("-")
    if int(number) in _logged(vault, prefix):
        raise Conflict("duplicate-id", f"The change log shows that {task_id} was used", remedy)
    for domain in domains.load(vault.root).values():
        if domain.automatic and domain.settings and domain.prefix == prefix:
            message = f"Ids that start with {prefix}- belong to the domain '{domain.name}'"
            raise BadInput("bad-id", message, "Add it to that domain, without an id.")
