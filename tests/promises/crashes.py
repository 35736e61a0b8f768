"""Cut writes short, and check that each is wholly there or wholly absent afterwards.

Faults come from an audit hook in a forked copy of this process, so the product has no switch for
them. A step is any call that opens a vault file to write, renames, removes, makes a folder, sets a
mode or syncs.
"""

import errno
import os
import random
import shutil
import signal
import sys
import time
import traceback
from collections import Counter
from itertools import count

from tests.promises.stocked import WRITES, run, timeless

KILLED = -signal.SIGKILL
NO_STEP_LEFT = 99
_CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.chmod", "os.fsync")


def kill(_event):
    os.kill(os.getpid(), signal.SIGKILL)


def disk_full(event):
    if event != "os.remove":
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def read_only(_event):
    raise OSError(errno.EROFS, os.strerror(errno.EROFS))


def start(action):
    """Run `action` in a child, whose exit code it gives."""
    if pid := os.fork():
        return pid
    try:
        os._exit(action())
    finally:
        traceback.print_exc()
        os._exit(70)


def wait(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def run_with_fault(root, args, first_step, fault):
    """Run a command in which `fault` is called before that step and each later one."""

    def action():
        steps, fsync = count(), os.fsync

        def hook(event, details):
            is_step = event in _CHANGES or (event == "open" and details[2] & os.O_ACCMODE)
            if is_step and _is_in(root, details[0]) and next(steps) >= first_step:
                fault(event)

        os.fsync = lambda descriptor: sys.audit("os.fsync", descriptor) or fsync(descriptor)
        sys.addaudithook(hook)
        answer = run(*args, code=None)
        if next(steps) <= first_step:
            return NO_STEP_LEFT
        assert answer["ok"] or (answer["error"]["message"] and answer["error"]["remedy"])
        return 0 if answer["ok"] else 4 if answer["error"]["code"] == "unfinished" else 1

    return wait(start(action))


def _is_in(root, file):
    return isinstance(file, int) or os.fspath(file).startswith(str(root))


class Trial:
    """One kind of write on a stocked vault, which is put back before each attempt."""

    def __init__(self, root, kind):
        self.root, self.args = root, WRITES[kind]
        self._saved = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
        self._folders = {path for path in root.rglob("*") if path.is_dir()}
        self.before = timeless(root)
        run(*self.args)
        self.after = timeless(root)
        assert self.after != self.before
        self.reset()

    def reset(self):
        """In place, because a copy of a vault does not take over its journal or its history."""
        for path in list(self.root.rglob("*")):
            if path.is_dir() and path not in self._folders:
                shutil.rmtree(path)
            elif path.is_file() and path not in self._saved:
                path.unlink()
        for path, content in self._saved.items():
            if not path.exists() or path.read_bytes() != content:
                path.write_bytes(content)

    def is_pending(self):
        return any(self.root.glob(".dil/*/journal.json"))

    def outcome(self):
        """Run the next command, which is only a read, and say what it left."""
        run("validate")
        state = timeless(self.root)
        assert state in (self.before, self.after)
        assert not self.is_pending()
        assert not any(self.root.glob(".dil/*/kept"))
        self.reset()
        return "there" if state == self.after else "absent"

    def at_every_step(self, fault):
        outcomes = Counter()
        for step in count():
            code = run_with_fault(self.root, self.args, step, fault)
            outcome = self.outcome()
            if code == NO_STEP_LEFT:
                return outcomes
            # Exit 0 and "unfinished" promise the write, and any other refusal promises nothing.
            assert outcome == {0: "there", 4: "there", 1: "absent", KILLED: outcome}[code], step
            outcomes[outcome] += 1
        raise AssertionError

    def recovery_at_every_step(self, crashes):
        """After each of the first `crashes` kills that leave a journal, kill the recovery too."""
        outcomes = Counter()
        for step in count():
            for recovery_step in count():
                code = run_with_fault(self.root, self.args, step, kill)
                if not self.is_pending():
                    self.reset()
                    break
                recovery = run_with_fault(self.root, ["validate"], recovery_step, kill)
                outcomes[self.outcome()] += 1
                if recovery == NO_STEP_LEFT:
                    crashes -= 1
                    break
            if code == NO_STEP_LEFT or not crashes:
                return outcomes
        raise AssertionError

    def at_random_moments(self, kills, seed):
        """Counts only the kills that found the write still running."""
        chance, outcomes = random.Random(seed), Counter()
        began = time.monotonic()
        wait(self._started())
        duration = time.monotonic() - began
        self.reset()
        while outcomes.total() < kills:
            pid = self._started()
            time.sleep(chance.uniform(0, duration))
            os.kill(pid, signal.SIGKILL)
            code = wait(pid)
            was_pending, outcome = self.is_pending(), self.outcome()
            if code == KILLED:
                outcomes["recovered" if was_pending else outcome] += 1
            else:
                assert (code, outcome) == (0, "there")
        return outcomes

    def _started(self):
        return start(lambda: int(not run(*self.args)["ok"]))
