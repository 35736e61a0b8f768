"""Time every command through each interface, in floors, and print the worst gap first.

A floor is the median wall time of `python -c pass`, taken after every run of every command.
Run it from the checkout: python -m benchmarks.speed --make-vault GENERATOR
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import time
from datetime import date
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import speed_inputs
from benchmarks.speed_cases import CASES, Case
from benchmarks.speed_inputs import SCRIPTS


class Timing(NamedTuple):
    case: Case
    size: int
    seconds: float
    megabytes: float

    @property
    def target(self) -> float | None:
        return dict(zip((1000, 10_000), self.case.targets or (), strict=False)).get(self.size)


def timed(
    command: list[object], stdin: bytes = b"", cwd: Path | None = None
) -> tuple[float, float]:
    """Wall seconds and peak megabytes of a process, which must succeed."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), cwd=cwd, bufsize=0, **pipes) as process:
        if stdin:
            process.stdin.write(stdin)
        process.stdin.close()
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{command} failed:\n{output.decode()[-2000:]}")
    return seconds, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


class Server:
    """`dil mcp`, spoken to without a client library, so that only our side is timed."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [SCRIPTS / "dil", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        client = {"name": "benchmark", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.process.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')

    def ask(self, method: str, **params: object) -> float:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        start = time.perf_counter()
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        reply = json.loads(self.process.stdout.readline())
        if "error" in reply or reply["result"].get("isError"):
            sys.exit(f"{request} failed: {reply}")
        return time.perf_counter() - start


class Bench:
    def __init__(self, scratch: Path, size: int, options: argparse.Namespace) -> None:
        self.scratch, self.vault, self.size = scratch, scratch / "vault", size
        self.numbers = count()
        self.floors: list[float] = []
        # No variable may lead a command to the real home folder, or to Jira.
        for name in os.environ.keys() - {"PATH", "LANG", "TMPDIR"}:
            del os.environ[name]
        os.environ.update(
            HOME=str(scratch),
            BASE_DIL=str(self.vault),
            DIL_PYTHON=sys.executable,
            DIL_MACHINE="laptop",
            ASSISTANT_ID="codex",
        )
        sizes = ["--tasks", size, "--notes", size, "--seed", options.seed]
        timed([sys.executable, options.make_vault, self.vault, *sizes, "--today", date.today()])
        speed_inputs.add_chinese(self.vault, size // 20)
        if options.awkward:
            speed_inputs.add_large_notes(self.vault)
            speed_inputs.lengthen_log(self.vault, 500_000)
        os.sync()
        # The cache compares the content of a file that is under two seconds old.
        time.sleep(2)
        self.server = Server()

    def run(self, case: Case) -> tuple[float, float]:
        inputs = speed_inputs.Inputs(self.scratch, self.size, next(self.numbers))
        arguments = inputs.filled(case.arguments)
        if case.after:
            speed_inputs.run_dil(*inputs.filled(shlex.split(case.after)))
        if case.needs:
            getattr(inputs, case.needs)()
        if case.program == "mcp":
            return self.server.ask("tools/call", name=arguments.pop("tool"), arguments=arguments), 0
        return timed([SCRIPTS / case.program, *arguments], case.stdin.encode(), self.scratch)

    def measure(self, case: Case, runs: int) -> Timing:
        if case.after:
            self.run(case)
        results = []
        for _ in range(min(case.runs or runs, runs)):
            results.append(self.run(case))
            self.floors += [timed([sys.executable, "-c", "pass"])[0] for _ in range(3)]
        seconds, megabytes = zip(*results, strict=True)
        return Timing(case, self.size, median(seconds), max(megabytes))

    def against_backlog(self, backlog: str, runs: int) -> list[str]:
        project = speed_inputs.backlog_project(self.vault, self.scratch / "backlog", backlog)
        lines = []
        for name, theirs in (
            ("task add", ["task", "create", "Timed", "--plain"]),
            ("task list", ["task", "list", "--plain"]),
            ("recall, one word", ["search", "zeppelin", "--plain"]),
        ):
            ours = self.measure(next(case for case in CASES if case.name == name), runs).seconds
            seconds = median(timed([backlog, *theirs], cwd=project)[0] for _ in range(runs))
            lines.append(
                f"{name}: {seconds / ours:.1f} times as fast as Backlog.md ({seconds:.2f} s)"
            )
        return lines


def report(timings: list[Timing], floors: dict[int, float]) -> None:
    """`floors` are in seconds, by size. Growth compares with a vault a tenth of the size."""

    def gap(timing: Timing) -> float:
        return timing.seconds / floors[timing.size] / (timing.target or float("inf"))

    print(f"{'':34}{'N':>8}{'ms':>9}{'floors':>8}{'target':>8}{'gap':>6}{'MB':>5}{'growth':>8}")
    seconds = {(timing.case.name, timing.size): timing.seconds for timing in timings}
    for each in sorted(timings, key=gap, reverse=True):
        tenth = seconds.get((each.case.name, each.size // 10))
        growth = f"{each.seconds / tenth:.1f}" if tenth else ""
        missed = f"{gap(each):.2f}" if each.target else ""
        print(
            f"{each.case.name:34}{each.size:8}{each.seconds * 1000:9.0f}"
            f"{each.seconds / floors[each.size]:8.1f}{each.target or '':>8}"
            f"{missed:>6}{round(each.megabytes) or '':>5}{growth:>8}"
        )
    for size, floor in floors.items():
        print(f"At N = {size}, a floor was {floor * 1000:.1f} ms.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--make-vault", required=True, metavar="GENERATOR", help="the script that makes a vault")
    add("--sizes", type=int, nargs="+", default=[1000, 10_000], help="tasks, and as many notes")
    add("--runs", type=int, default=9)
    add("--seed", type=int, default=1)
    add("--only", nargs="+", default=[""], metavar="NAME", help="the cases whose names hold this")
    add("--awkward", action="store_true", help="add three 6 MB notes and a log of 500,000 rows")
    add("--backlog", metavar="PROGRAM", help="compare with Backlog.md on the smallest vault")
    options = parser.parse_args()
    cases = [case for case in CASES if any(part in case.name for part in options.only)]
    timings, peers, floors = [], [], {}
    for size in options.sizes:
        with TemporaryDirectory() as scratch:
            bench = Bench(Path(scratch), size, options)
            if options.backlog and size == min(options.sizes):
                peers = bench.against_backlog(options.backlog, options.runs)
            for case in cases:
                timings.append(bench.measure(case, options.runs))
                print(f"{size} {case.name}: {timings[-1].seconds * 1000:.0f} ms", file=sys.stderr)
            bench.server.process.communicate()
            floors[size] = median(bench.floors)
    report(timings, floors)
    print(*peers, sep="\n")


if __name__ == "__main__":
    main()
