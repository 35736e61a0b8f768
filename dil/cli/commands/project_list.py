"""List the registered projects."""

from dil.cli.output import columns
from dil.cli.parser import Args, Parser, vault_of
from dil.vault.project_registry import Projects, list_projects
from dil.vault.projects import Project

EXAMPLE = "dil project list --domain work"


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--domain", metavar="NAME", help="only this domain's")
    parser.add_argument("--status", metavar="S", help="only those of this status")


def run(args: Args) -> Projects:
    return list_projects(vault_of(args), args.domain, args.status)


def render(result: Projects) -> str:
    return table(result) or "No projects to show. `dil project add` registers one."


def table(result: Projects) -> str:
    return columns((p.slug, p.domain, p.status, p.name, _details(p)) for p in result.projects)


def _details(project: Project) -> str:
    details = {
        "also": ", ".join(project.aliases),
        "part of": project.parent,
        "task": project.anchor_task,
        "in": project.repo_path,
    }
    return "; ".join(f"{label} {value}" for label, value in details.items() if value)
