"""Register a project. Its aliases then work wherever --project does.

Commands that run inside its --repo-path belong to it without being told.
"""

import os

from dil.cli.parser import Args, Parser, add_list, vault_of
from dil.vault import identity
from dil.vault.project_registry import BLANK, ProjectAdded, add_project

EXAMPLE = 'dil project add billing-api --name "Billing API" --aliases billing --repo-path .'
WRITES = True


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("slug", metavar="SLUG", help="lower-case letters, digits, dots and dashes")
    add("--name", metavar="TEXT", help="its name for people (default: the slug)")
    add("--domain", metavar="NAME", help="default: the first with automatic ids")
    add_list(parser, "--aliases", "--alias", metavar="A,B", help="other names for it")
    add("--parent", metavar="SLUG", help="the project that it is part of")
    add("--anchor-task", metavar="ID", help="the task that stands for it")
    add("--repo-path", type=_folder, metavar="DIR", help="its working folder")
    add("--status", metavar="S", help="active (default), paused, done or retired")
    add("--owner", metavar="NAME", help="default: the login name")
    add("--description", metavar="TEXT", help="what it is about")


def _folder(path: str) -> str:
    """A quoted `~/x` stays as it is, since it then fits every machine."""
    return path if not path or path.startswith("~") else os.path.abspath(path)


def run(args: Args) -> ProjectAdded:
    values = {key: value for key in BLANK._fields if (value := getattr(args, key))}
    project = BLANK._replace(owner=identity.login_name())._replace(**values)
    return add_project(vault_of(args, create=True), project)


def render(result: ProjectAdded) -> str:
    return f"Registered {result.project.slug}"
