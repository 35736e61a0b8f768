"""The long form of the three-machine model test: python -m benchmarks.three_machines"""

import argparse
import os
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from tests.sync import model
from tests.sync.engines import ENGINES


def outcome(engine: str, seed: int, operations: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, XDG_CACHE_HOME=folder, XDG_CONFIG_HOME=folder)
        try:
            model.run(Path(folder), engine, seed, operations)
        except Exception:
            print(f"{engine}, seed {seed}: {traceback.format_exc(limit=-1)[-900:]}", flush=True)
            return "fail"
    return "pass"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--operations", type=int, default=200)
    parser.add_argument("--engine", choices=ENGINES, action="append")
    args = parser.parse_args()
    failures = 0
    for engine in args.engine or ENGINES:
        began = time.process_time()
        seeds = range(args.first_seed, args.first_seed + args.seeds)
        counts: Counter[str] = Counter()
        for seed in seeds:
            counts[outcome(engine, seed, args.operations)] += 1
            if counts.total() % 10 == 0:
                print(f"{engine}: {counts.total()} seeds so far", file=sys.stderr)
        failures += counts["fail"]
        told = ", ".join(f"{count} {name}" for name, count in counts.most_common())
        print(f"{engine}: {told} ({time.process_time() - began:.0f} CPU-seconds)", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
