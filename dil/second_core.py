"""Run one piece of work in a forked process, for the loops that threads cannot share."""

import gc
import marshal
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T", bound=dict[str, Any] | int)

# Our own programs set this. Another program that imports us is never forked.
is_allowed = False


def begin(work: Callable[[], T]) -> Callable[[], T]:
    """Returns what waits for the result. `work` must change nothing, and return plain data."""
    threading = sys.modules.get("threading")
    # Python does not promise that a process with threads, such as the MCP server, survives a fork.
    if not is_allowed or (threading and threading.active_count() > 1):
        return work
    reading, writing = os.pipe()
    with open(writing, "wb") as pipe:
        try:
            child = os.fork()
        except OSError:
            os.close(reading)
            return work
        if not child:
            try:
                gc.disable()  # a collection could close what the parent has open
                os.close(reading)
                pipe.write(marshal.dumps(work()))
                pipe.close()
            finally:
                os._exit(0)

    def result() -> T:
        with open(reading, "rb") as pipe:
            data = pipe.read()
        with suppress(ChildProcessError):
            os.waitpid(child, 0)
        try:
            value: T = marshal.loads(data)
        except EOFError:
            return work()  # the child failed, and here its error can be shown
        return value

    return result
