"""Add to the project registry, list it, and find a project by its words."""

import re
from typing import TYPE_CHECKING, NamedTuple

from dil.errors import BadInput, Conflict, did_you_mean
from dil.markdown import tables
from dil.markdown.text import lines_of
from dil.markdown.values import as_key, as_word
from dil.results import Receipt
from dil.vault import Vault, domains, inputs, layout, locate, projects, schemas
from dil.vault.projects import Project

if TYPE_CHECKING:
    from dil.vault.transaction import Transaction

BLANK = Project("", [], "", "", "active", "", "", "", "", "")
# These have defaults, so a table may lack their columns and lose nothing that was said.
_OPTIONAL_COLUMNS = ("name", "domain", "status", "owner")


class ProjectAdded(NamedTuple):
    project: Project
    path: str
    row: str
    receipt: Receipt


class Projects(NamedTuple):
    total: int
    projects: list[Project]


def add_project(vault: Vault, project: Project) -> ProjectAdded:
    """Register a project: `BLANK._replace(slug=...)`. Its name and domain may be left empty."""
    from dil.vault.transaction import transact

    project, path = _checked(vault, project), layout.PROJECT_REGISTRY

    def plan(transaction: "Transaction") -> ProjectAdded:
        text = transaction.read(path) or locate.template(path)
        placed = _placed(project, projects.parse(text))
        columns, end = table_of(text, path)
        cells = placed._asdict() | {"aliases": ",".join(placed.aliases)}
        for column, value in cells.items():
            if value and column not in (*columns, *_OPTIONAL_COLUMNS):
                message = f"the project registry has no column '{column}'"
                raise BadInput("no-column", message, f"Add it to the table in {path}.", path)
        row = tables.render_row(cells.get(column, "") for column in columns)
        transaction.write(path, tables.add_rows(text[:end], [row]) + text[end:])
        return ProjectAdded(placed, path, row, transaction.receipt)

    return transact(vault, "project add", plan)


def table_of(text: str, path: str) -> tuple[list[str], int]:
    """The columns of the table that has `slug`, else of the first, and where that table ends."""
    headers = ((n, [as_word(c.strip("*`")) for c in cells]) for n, cells in tables.rows(text))
    found = sorted(headers, key=lambda header: "slug" not in header[1])
    if not found:
        remedy = "Give it one, with at least the column slug."
        raise BadInput("no-table", f"{path} has no table", remedy, path)
    (end, columns), lines = found[0], lines_of(text)
    while end < len(lines) and tables.split_row(lines[end]) is not None:
        end += 1
    return columns, sum(map(len, lines[:end]))


def _checked(vault: Vault, project: Project) -> Project:
    values = {
        key: inputs.line(vault, value, f"the {key.replace('_', ' ')}")
        for key, value in project._asdict().items()
        if key != "aliases"
    }
    rules = schemas.schema("project")["properties"]
    for violation in schemas.violations("project", values)[:1]:
        key = str(violation.where[0])
        rule = rules[key].get("pattern") or ", ".join(rules[key]["enum"])
        remedy = f"It must {'be one of' if violation.keyword == 'enum' else 'match'} {rule}."
        raise BadInput("bad-project", f"invalid {key.replace('_', ' ')} '{values[key]}'", remedy)
    aliases = [inputs.line(vault, alias, "an alias") for alias in project.aliases]
    return Project(aliases=list(dict.fromkeys(filter(None, aliases))), **values)._replace(
        name=values["name"] or values["slug"],
        domain=domains.registered(vault.root, values["domain"] or None).name,
    )


def _placed(project: Project, known: list[Project]) -> Project:
    """The project with its parent's slug. No name may come to mean two projects."""
    meanings = {as_key(name): p.slug for p in known for name in p.aliases}
    meanings |= {as_key(p.slug): p.slug for p in known}
    if project.slug in (p.slug for p in known):
        message = f"project slug '{project.slug}' already exists in registry"
        raise Conflict("duplicate-project", message, "Edit its row, or choose another slug.")
    for name in (project.slug, *project.aliases):
        if other := meanings.get(as_key(name)):
            message = f"'{name}' already names the project '{other}'"
            raise Conflict("duplicate-alias", message, "Choose another name.")
    if project.parent and as_key(project.parent) not in meanings:
        message = f"parent project '{project.parent}' not found in registry"
        remedy = f"{did_you_mean(project.parent, list(meanings))}Register the parent first."
        raise BadInput("unknown-parent", message, remedy)
    return project._replace(parent=meanings.get(as_key(project.parent), ""))


def list_projects(vault: Vault, domain: str | None = None, status: str | None = None) -> Projects:
    domain = domain and domains.registered(vault.root, domain).name
    found = [
        project
        for project in projects.load(vault)
        if domain in (None, project.domain)
        and as_word(status or "") in ("", as_word(project.status))
    ]
    return Projects(len(found), found)


def find_projects(vault: Vault, phrase: str) -> Projects:
    """The projects that a phrase may mean, likeliest first. Case is ignored; parts match too."""
    asked = _words(phrase)
    if not asked:
        raise BadInput("empty", "There is no word to look for", "Give a name, or part of one.")
    scored = [(_score(project, asked), project) for project in projects.load(vault)]
    found = [project for score, project in sorted(scored, key=lambda p: -p[0]) if score]
    return Projects(len(found), found)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", as_key(text))


def _score(project: Project, asked: list[str]) -> int:
    """A whole name in the phrase outweighs whole words, and those outweigh parts of words."""
    names = [
        words for name in (project.slug, project.name, *project.aliases) if (words := _words(name))
    ]
    own, phrase = {word for name in names for word in name}, f" {' '.join(asked)} "
    whole = max((len(name) for name in names if f" {' '.join(name)} " in phrase), default=0)
    # A sentence's short words, such as "on", are part of too many names.
    telling = asked if len(asked) == 1 else [word for word in asked if len(word) > 3]
    parts = sum(
        any(word in name or (len(name) > 3 and name in word) for name in own) for word in telling
    )
    return 10_000 * whole + 100 * len(own.intersection(telling)) + parts
