"""Check the tasks, their index, counter and log. Exits 1 on an error, and changes nothing."""

from dil.cli.output import finding_text, left_out
from dil.cli.parser import Args, Parser, vault_of
from dil.tasks.validate import Validation, validate

EXAMPLE = "dil validate"
_SHOWN = 30


def add_arguments(parser: Parser) -> None:
    """It has only the common options."""


def run(args: Args) -> Validation:
    return validate(vault_of(args))


def render(result: Validation) -> str:
    shown = sorted(result.findings, key=lambda finding: finding.severity)[:_SHOWN]
    found = "\n".join(map(finding_text, shown))
    found += left_out(len(result.findings), len(shown), "--json lists all")
    return f"{found}\n{result.verdict}".lstrip()
