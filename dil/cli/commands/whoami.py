"""Show the vault, machine, assistant, session and project, and where each came from."""

from dil.cli.output import columns
from dil.cli.parser import Args, Parser, vault_of
from dil.overview.whoami import Identity, whoami

EXAMPLE = "dil whoami"


def add_arguments(parser: Parser) -> None:
    """It has only the common options."""


def run(args: Args) -> Identity:
    return whoami(vault_of(args), args.project)


def render(result: Identity) -> str:
    return columns(
        (name, getattr(result, name) or "-", f"({source})")
        for name, source in result.sources.items()
    )
