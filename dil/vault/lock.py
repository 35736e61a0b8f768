"""The lock that writers on one machine share. The system frees it when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager

from dil.errors import Missing

WAIT_SECONDS = 30.0


@contextmanager
def locked(path: str, wait: float = WAIT_SECONDS) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        # A crowd of waiters that polled more often would take the processor from the holder.
        lock.acquire(timeout=wait, poll_interval=0.04)
    except Timeout:
        remedy = "Another process is writing. Try again, or end that process if it is stuck."
        raise Missing("lock-busy", f"Could not acquire lock: {path}", remedy, path) from None
    try:
        yield
    finally:
        lock.release()
