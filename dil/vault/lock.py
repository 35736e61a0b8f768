"""The `flock` that writers on one machine share. The system frees it when its holder dies."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from dil.errors import Missing

WAIT_SECONDS = 30.0
# A crowd of waiters that polled more often would take the processor from the holder.
_POLL_SECONDS = 0.04


@contextmanager
def locked(path: str, wait: float = WAIT_SECONDS) -> Iterator[None]:
    with closing(_acquired(path, wait)):
        yield


def _acquired(path: str, wait: float) -> Any:
    from zc.lockfile import LockError, SimpleLockFile

    os.makedirs(os.path.dirname(path), exist_ok=True)
    deadline = time.monotonic() + wait
    while True:
        try:
            return SimpleLockFile(path)
        except LockError as error:
            # The library reports a file system without locks as it does a lock that is held.
            cause = error.__context__
            if isinstance(cause, OSError) and cause.errno not in (errno.EAGAIN, errno.EACCES):
                raise OSError(cause.errno, cause.strerror, path) from None
        if time.monotonic() >= deadline:
            remedy = "Another process is writing. Try again, or end that process if it is stuck."
            raise Missing("lock-busy", f"Could not acquire lock: {path}", remedy, path)
        time.sleep(_POLL_SECONDS)
