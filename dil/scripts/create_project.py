"""create_project."""

import os

from dil import process
from dil.cli.parser import Args
from dil.markdown.values import as_list
from dil.scripts import wording
from dil.scripts.program import DRY_RUN, Program, given, open_vault, require
from dil.vault import layout
from dil.vault.project_registry import BLANK, add_project


def _create(args: Args) -> None:
    require(args, "slug", "name", "domain")
    vault = open_vault(args)
    registry = vault.path(layout.PROJECT_REGISTRY)
    if not os.path.exists(registry):
        raise wording.usage(f"project registry not found: {registry}")
    args.owner, args.aliases = args.owner or os.environ.get("USER"), as_list(args.aliases)
    added = add_project(vault, BLANK._replace(**given(args, BLANK._fields)))
    if args.dry_run:
        process.say(f"DRY RUN — would append to {registry}:\n{added.row}")
    else:
        process.say(f"Created project: {added.project.slug}\nRegistry: {registry}")


CREATE = Program(
    "Add a project to the registry.",
    "--slug garden --name Garden --domain personal --aliases yard,plants",
    _create,
    {
        "--slug SLUG": "lower-case letters, digits, dots and dashes (required)",
        "--name TEXT": "its name for people (required)",
        "--domain NAME": "a domain of the registry (required)",
        "--status S": "active (default), paused, done or retired",
        "--parent SLUG": "the project that it is part of",
        "--anchor-task ID": "the task that stands for it",
        "--repo-path DIR": "its working folder",
        "--aliases A,B": "other names for it",
        "--owner NAME": "default: USER",
        "--description TEXT": "what it is about",
        **DRY_RUN,
    },
    voice=wording.Voice("ERROR: ", 1)
    .saying(1, wording.AS_IS, "duplicate-project", "unknown-parent")
    .saying(1, "domain '{domain}' not found in domain_registry.json", "unknown-domain"),
)
