"""Serve MCP on stdio, until the client closes it. `dil install` registers this with a host."""

from dil.cli.parser import Args, Parser, vault_of

EXAMPLE = "dil mcp --base ~/DIL --assistant claude-code"


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--model", metavar="NAME", help="the calling model, for the log")


def run(args: Args) -> None:
    # A mistyped vault or name should stop the start, before the slow import.
    _ = vault_of(args, create=True).scope
    from dil.mcp.server import serve

    serve(lambda create: vault_of(args, create=create), args.project)
