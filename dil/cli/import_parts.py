"""Options and the rendering that the imports share."""

from dil.cli.output import left_out
from dil.cli.parser import Parser
from dil.importers.origins import Imported, Skipped

_SHOWN = 10


def add_own(parser: Parser) -> None:
    parser.add_argument("--own", action="store_true", help="write to your scope, not to _shared")


def render_imported(result: Imported) -> str:
    """Repeats can be thousands, so they are counted. Every other skip is listed."""
    if not result.imported and not result.skipped:
        return "Found nothing to import. `--help` says which files are read."
    repeats = [skip for skip in result.skipped if skip.is_repeat]
    others = [skip for skip in result.skipped if not skip.is_repeat]
    lines = [f"Imported {len(result.imported):,}, skipped {len(result.skipped):,}."]
    lines += _listed("Skipped:", [*others, *repeats[:_SHOWN]])
    if len(repeats) > _SHOWN:
        lines.append(f"  and {len(repeats) - _SHOWN:,} more that were imported already")
    lines += _listed("Imported in part:", result.adjusted)
    if result.imported:
        brought = (f"  {r.source} -> {r.id or r.path}" for r in result.imported[:_SHOWN])
        lines += ["Imported:", *brought]
        lines[-1] += left_out(len(result.imported), _SHOWN, "--json lists all")
    return "\n".join([*lines, "Written:"] if result.receipt else lines)


def _listed(heading: str, skips: list[Skipped]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for skip in skips:
        by_reason.setdefault(skip.reason, []).append(f"  {skip.source}")
    entries = ("\n".join([*sources, f"    {reason}"]) for reason, sources in by_reason.items())
    return [heading, *entries] if skips else []
