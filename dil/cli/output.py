"""Print results and errors, as text or as JSON."""

import json
import sys
from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any, TextIO

from dil import process
from dil.cli.parser import Args
from dil.errors import DilError
from dil.results import Finding, Proof, plain
from dil.vault import identity

_SHOWN = 5


def print_result(module: ModuleType, args: Args, result: Any) -> None:
    if args.json:
        marks = {"ok": True, "dry_run": True} if args.dry_run else {"ok": True}
        process.say(json.dumps(marks | plain(result), ensure_ascii=False))
        return
    is_unmarked = args.dry_run and not hasattr(result, "dry_run")
    notice = "Dry run: nothing was written. A real run would print:" if is_unmarked else ""
    proofs = () if getattr(module, "RENDERS_RECEIPT", False) else getattr(result, "receipt", ())
    text, receipt = module.render(result), "\n".join(receipt_lines(proofs))
    if _is_for_a_person(sys.stdout) and not getattr(module, "VERBATIM", False):
        from dil.cli.terminal import layouts, painter

        screen = painter.Painter(sys.stdout, painter.ticket_links(args.base))
        screen.say(notice)
        layouts.show(screen, result, text)
        screen.say(receipt, "dim")
    elif text := "\n".join(filter(None, [notice, text, receipt])):
        process.say(text)
    problems = getattr(result, "problems", ())
    for problem in problems[:_SHOWN]:
        print_text(finding_text(problem), sys.stderr)
    if len(problems) > _SHOWN:
        process.warn(f"{len(problems) - _SHOWN} more files have problems; `dil doctor` lists them.")


def print_error(error: DilError, *, as_json: bool) -> int:
    if as_json:
        process.say(json.dumps({"ok": False, "error": error.as_dict()}, ensure_ascii=False))
    else:
        print_text(f"error: {error.message}\n  {error.remedy}", sys.stderr)
    return error.exit_code


def print_text(text: str, stream: TextIO) -> None:
    if _is_for_a_person(stream):
        from dil.cli.terminal.painter import Painter

        Painter(stream).say(text)
    else:
        process.say(text, stream)


def _is_for_a_person(stream: TextIO | None) -> bool:
    """Some agent hosts give their shells a terminal, but an agent reads plain text best."""
    return stream is not None and stream.isatty() and not identity.agent_host()


def receipt_lines(receipt: Sequence[Proof]) -> list[str]:
    """Each record with its excerpt, then the indexes and logs."""
    kept = [proof for proof in receipt if proof.action in ("index", "log", "counter")]
    written = [proof for proof in receipt if proof.action not in ("index", "log", "counter")]
    lines = []
    for proof in written[:_SHOWN]:
        digest = f"  sha256:{proof.sha256[:12]}" if proof.sha256 else ""
        lines.append(f"  {proof.action:<9} {proof.path}{digest}")
        if proof.excerpt and len(written) <= _SHOWN:
            lines.append(f"  {'':<9} > {proof.excerpt}")
    if len(written) > _SHOWN:
        lines.append(f"  and {len(written) - _SHOWN} more files; --json lists them")
    return lines + [f"  {proof.action:<9} {proof.path}" for proof in kept]


def finding_text(finding: Finding) -> str:
    message = finding.message
    if finding.line and f"{finding.path}:{finding.line}" not in message:
        place = f"{finding.path}:{finding.line}"
        has_path = finding.path in message
        message = message.replace(finding.path, place, 1) if has_path else f"{place}: {message}"
    return f"{finding.severity}: {message}\n  {finding.remedy}"


def columns(rows: Iterable[Sequence[str]]) -> str:
    """Rows as aligned text. The last column is not padded."""
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    padded = ((c.ljust(w) for c, w in zip(row, widths, strict=True) if w) for row in table)
    return "\n".join("  ".join(row).rstrip() for row in padded)


def left_out(total: int, shown: int, how: str = "--limit 0 shows all") -> str:
    return f"\n{total - shown} more not shown; {how}." if total > shown else ""
