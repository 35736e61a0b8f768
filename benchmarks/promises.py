"""The long form of a proof: `python -m benchmarks.promises crashes|kills|crowd|properties`.

Each runs in a scratch home, prints its counts, and fails with a traceback if a promise breaks.
"""

import os
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path

import pytest
from hypothesis import settings

from tests.helpers import CHECKOUT
from tests.promises import crashes, crowd
from tests.promises.stocked import WRITES, run, stock

KILLS = 1000


def at_every_step(root):
    stock(root)
    totals = {}
    for kind in WRITES:
        trial = crashes.Trial(root, kind)
        results = {
            "killed": trial.at_every_step(crashes.kill),
            "disk full": trial.at_every_step(crashes.disk_full),
            "read-only": trial.at_every_step(crashes.read_only),
            "recovery killed": trial.recovery_at_every_step(crashes=sys.maxsize),
        }
        print(kind, {fault: outcomes.total() for fault, outcomes in results.items()}, flush=True)
        for fault, outcomes in results.items():
            totals.setdefault(fault, Counter()).update(outcomes)
    return totals


def at_random_moments(root):
    stock(root)
    shares = Counter(list(WRITES)[number % len(WRITES)] for number in range(KILLS))
    trials = (crashes.Trial(root, kind).at_random_moments(n, seed=1) for kind, n in shares.items())
    return sum(trials, Counter())


def properties(_root):
    """The properties and the state machine, with twenty times the examples."""
    settings.register_profile("long", derandomize=True, deadline=None, max_examples=1200)
    tests = ["markdown", "promises/test_properties.py", "promises/test_model.py"]
    paths = [str(CHECKOUT / "tests" / name) for name in tests]
    sys.exit(pytest.main(["-q", "--hypothesis-profile=long", *paths]))


PROOFS = {
    "properties": properties,
    "crashes": at_every_step,
    "kills": at_random_moments,
    "crowd": lambda root: crowd.crowd(root, processes=32, writes_each=100),
}


def main():
    proof = PROOFS[sys.argv[1]]
    with tempfile.TemporaryDirectory() as home, chdir(home):
        root, path = Path(home, "vault").resolve(), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=home, PATH=path, DIL_PYTHON=sys.executable)
        os.environ.update(DIL_MACHINE="laptop", ASSISTANT_ID="codex")
        run("init", str(root))
        print(proof(root))


if __name__ == "__main__":
    main()
