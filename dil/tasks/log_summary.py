"""What the checks need of the task log. A log only grows, so only its new rows are read."""

import zlib
from sys import intern
from typing import NamedTuple

from dil.markdown import tables
from dil.markdown.text import line_at
from dil.tasks import ledger, lifecycle
from dil.vault import cache, files, layout

_WORTH_KEEPING = 1 << 16


class LogSummary(NamedTuple):
    # The bytes that it sums up. Any edit of those, by hand or by a sync, voids it.
    length: int
    checksum: int
    lines: int
    has_header: bool
    conflict_line: int | None
    last_status: dict[str, str]
    illegal: list[tuple[int, str, str, str]]  # line, task id, old and new status


def summarise(db: cache.Database, path: str) -> LogSummary:
    stored = cache.memo(db, "task log")
    summary = LogSummary(*stored) if stored else None
    if summary is None or (rest := _beyond(summary, path)) is None:
        summary, rest = LogSummary(0, 0, 0, False, None, {}, []), b"".join(files.chunks(path))
    end = rest.rfind(b"\n") + 1
    if end > _WORTH_KEEPING:
        summary, rest = _extended(summary, rest[:end]), rest[end:]
        cache.keep_memo(db, "task log", tuple(summary))
    return _extended(summary, rest)


def _beyond(summary: LogSummary, path: str) -> bytes | None:
    """What the log has gained, unless its earlier bytes have changed."""
    checksum, left, gained = 0, summary.length, []
    for chunk in files.chunks(path):
        checksum = zlib.crc32(chunk[:left], checksum)
        gained.append(chunk[left:])
        left = max(0, left - len(chunk))
    return b"".join(gained) if not left and checksum == summary.checksum else None


def _extended(summary: LogSummary, more: bytes) -> LogSummary:
    text = files.decode(more, layout.TASK_LOG)
    for offset, task_id, old, new in ledger.transitions(text):
        if lifecycle.is_legal(old, new):
            summary.last_status[task_id] = intern(new)
        else:
            summary.illegal.append((summary.lines + line_at(text, offset), task_id, old, new))
    headers = (cells[:3] for _, cells in tables.rows_with(text, "timestamp"))
    marker = marker_line(text)
    return summary._replace(
        length=summary.length + len(more),
        checksum=zlib.crc32(more, summary.checksum),
        lines=summary.lines + text.count("\n"),
        has_header=summary.has_header or ["timestamp", "actor", "model"] in headers,
        conflict_line=summary.conflict_line or (marker and summary.lines + marker),
    )


def marker_line(text: str) -> int | None:
    """The line of the first git conflict in one of the ledger's own files."""
    if "<" not in text or (at := f"\n{text}".find("\n<<<<<<<")) < 0:
        return None
    return line_at(text, at)
