"""Time every command through each interface, in floors, and print the worst gap first.

A floor is the median wall time of `python -c pass`, taken between the runs of the commands.
Run it from the checkout: python -m benchmarks.speed --make-vault GENERATOR
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from datetime import date
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import speed_inputs
from benchmarks.speed_cases import CASES, OTHERS, READS, WRITES, Case
from benchmarks.speed_inputs import SCRIPTS


class Timing(NamedTuple):
    case: Case
    size: int
    seconds: float
    floor: float  # in seconds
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
        status, megabytes = _ended(process)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{command} failed:\n{output.decode()[-2000:]}")
    return seconds, megabytes


def _ended(process: subprocess.Popen) -> tuple[int, float]:
    _, status, usage = os.wait4(process.pid, 0)
    return status, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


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

    def stop(self) -> float:
        """Its peak megabytes, over all the calls."""
        with self.process:
            self.process.stdin.close()
            return _ended(self.process)[1]


class Bench:
    def __init__(self, scratch: Path, size: int, options: argparse.Namespace) -> None:
        self.scratch, self.vault, self.size = scratch, scratch / "vault", size
        self.numbers = count()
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
        speed_inputs.settle()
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

    def measure(self, cases: list[Case], rounds: int) -> list[Timing]:
        """The cases take turns, so that a busy minute slows each of them as it slows the floor."""
        results, floors = defaultdict(list), []
        for case in cases * rounds:
            print(f"{self.size} {case.name}", file=sys.stderr)
            if case.after:
                self.run(case)
            for _ in range(case.runs):
                results[case.name].append(self.run(case))
                floors += [timed([sys.executable, "-c", "pass"])[0] for _ in range(3)]
        timings = []
        for case in cases:
            seconds, megabytes = zip(*results[case.name], strict=True)
            timings.append(Timing(case, self.size, median(seconds), median(floors), max(megabytes)))
        return timings

    def against_backlog(self, backlog: str, rounds: int) -> list[str]:
        project = speed_inputs.backlog_project(self.vault, self.scratch / "backlog", backlog)
        lines = []
        for name, theirs in (
            ("task add", ["task", "create", "Timed", "--plain"]),
            ("task list", ["task", "list", "--plain"]),
            ("recall, one word", ["search", "zeppelin", "--plain"]),
        ):
            case = next(case for case in CASES if case.name == name)
            pairs = [
                (self.run(case)[0], timed([backlog, *theirs], cwd=project)[0])
                for _ in range(1 + rounds * case.runs)
            ][1:]
            ours, seconds = map(median, zip(*pairs, strict=True))
            lines.append(
                f"{name}: {seconds / ours:.1f} times as fast as Backlog.md ({seconds:.2f} s)"
            )
        return lines


def report(timings: list[Timing]) -> None:
    """Growth compares with a vault a tenth of the size."""

    def gap(timing: Timing) -> float:
        return timing.seconds / timing.floor / (timing.target or float("inf"))

    print(f"{'':41}N       ms  floor  floors  target   gap   MB  growth")
    seconds = {(timing.case.name, timing.size): timing.seconds for timing in timings}
    for each in sorted(timings, key=gap, reverse=True):
        tenth = seconds.get((each.case.name, each.size // 10))
        growth = f"{each.seconds / tenth:.1f}" if tenth else ""
        missed = f"{gap(each):.2f}" if each.target else ""
        print(
            f"{each.case.name:34}{each.size:8}{each.seconds * 1000:9.0f}"
            f"{each.floor * 1000:7.1f}{each.seconds / each.floor:8.1f}{each.target or '':>8}"
            f"{missed:>6}{round(each.megabytes) or '':>5}{growth:>8}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--make-vault", required=True, metavar="GENERATOR", help="the script that makes a vault")
    add("--sizes", type=int, nargs="+", default=[1000, 10_000], help="tasks, and as many notes")
    add("--rounds", type=int, default=3, help="of three runs each, for reads and writes")
    add("--seed", type=int, default=1)
    add("--only", nargs="+", default=[""], metavar="NAME", help="the cases whose names hold this")
    add("--awkward", action="store_true", help="add three 6 MB notes and a log of 500,000 rows")
    add("--backlog", metavar="PROGRAM", help="compare with Backlog.md on the smallest vault")
    options = parser.parse_args()
    timings, lines = [], []
    for size in options.sizes:
        with TemporaryDirectory() as scratch:
            bench = Bench(Path(scratch), size, options)
            if options.backlog and size == min(options.sizes):
                lines += bench.against_backlog(options.backlog, options.rounds)
            for group, rounds in ((READS, options.rounds), (WRITES, options.rounds), (OTHERS, 1)):
                cases = [case for case in group if any(part in case.name for part in options.only)]
                timings += bench.measure(cases, rounds)
            lines.append(f"At N = {size}, the MCP server peaked at {bench.server.stop():.0f} MB.")
    report(timings)
    print(*lines, sep="\n")


if __name__ == "__main__":
    main()
