"""Which task numbers are whose. Each machine says so in one file that no other writes."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from dil.vault import layout, scopes

if TYPE_CHECKING:
    from dil.vault.transaction import Transaction

HOME_RANGE = range(1, 100_000)
BLOCK_SIZE = 1_000
BLOCKS = range(101_000, 10_000_000, BLOCK_SIZE)  # the first number of each
REPAIRED = range(BLOCKS.stop, 100_000_000)  # for renumbered tasks; no machine allocates here
_HOME_LINE = f"- home: numbers below {HOME_RANGE.stop}"


class Share(NamedTuple):
    """What a machine has recorded as its own."""

    is_home: bool = False
    blocks: tuple[int, ...] = ()


def parse(text: str) -> Share:
    """Reads single lines, so that a record which a sync engine has merged still counts."""
    starts = map(int, re.findall(r"(?m)^[-*] +block: *([0-9]{1,9})\b", text))
    blocks = tuple(dict.fromkeys(start for start in starts if start in BLOCKS))
    return Share(bool(re.search(r"(?m)^[-*] +home:", text)), blocks)


def shares(transaction: "Transaction") -> dict[str, Share]:
    """Every machine's share. A record that cannot be read stops the write, as ids could clash."""
    vault = transaction.vault
    folders = [name for name in vault.names("") if name[0] not in "._" and name[-3:] != ".md"]
    return {
        machine: parse(transaction.read(f"{machine}/{layout.TASK_NUMBERS}") or "")
        for machine in {*folders, vault.machine}
        if transaction.exists(f"{machine}/{layout.TASK_NUMBERS}")
    }


def home_of(known: Mapping[str, Share]) -> str | None:
    return min((machine for machine, share in known.items() if share.is_home), default=None)


def blocks_of(known: Mapping[str, Share], machine: str) -> list[int]:
    """The machine's blocks, without those that a lower name has recorded too."""
    lost = {start for other, share in known.items() if other < machine for start in share.blocks}
    return [start for start in known.get(machine, Share()).blocks if start not in lost]


def free_blocks(known: Mapping[str, Share], machine: str, numbers: Iterable[int]) -> Iterator[int]:
    """The blocks that are not recorded and hold no task, from the hash of the name onwards."""
    taken = {start for share in known.values() for start in share.blocks}
    taken |= {number - number % BLOCK_SIZE for number in numbers}
    first = zlib.crc32(machine.encode()) % len(BLOCKS)
    return (start for start in chain(BLOCKS[first:], BLOCKS[:first]) if start not in taken)


def record_home(transaction: "Transaction") -> None:
    """Make the calling machine the one that numbers in sequence."""
    _record(transaction, _HOME_LINE)


def record_block(transaction: "Transaction", start: int) -> None:
    _record(transaction, f"- block: {start} to {start + BLOCK_SIZE - 1}")


def _record(transaction: "Transaction", line: str) -> None:
    from dil.markdown import frontmatter
    from dil.markdown.text import in_style_of, terminated

    machine = transaction.vault.machine
    path = f"{machine}/{layout.TASK_NUMBERS}"
    text = transaction.read(path) or frontmatter.render(
        scopes.note_header(path.rpartition("/")[0], "Task Numbers", memoryType="counter"),
        f"# Task Numbers\n\nThe numbers that {machine} gives to new tasks.\n\n",
    )
    transaction.write(path, terminated(text) + in_style_of(text, f"{line}\n"), "counter")
