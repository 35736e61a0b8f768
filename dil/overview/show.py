"""One record, with the links that lead to it and from it."""

from typing import NamedTuple

from dil.errors import BadInput
from dil.markdown import frontmatter
from dil.markdown.document import Value
from dil.markdown.links import wikilinks
from dil.results import Finding
from dil.vault import Vault, cache, files, records, refs, scopes


class Shown(NamedTuple):
    path: str
    title: str
    scope: str
    fields: dict[str, Value]
    body: str
    sha256: str | None
    links: dict[str, str | None]  # each link as written, and the path that it leads to now
    backlinks: list[str]
    problems: list[Finding]


def show(vault: Vault, ref: str) -> Shown:
    """One note or task, in the trash or not, with its links and backlinks."""

    def read(db: cache.Database) -> Shown:
        text = vault.read(path)
        if text is None:
            raise BadInput("not-found", f"{path} is gone", "Find it with `dil recall --all`.", path)
        document = frontmatter.parse(text)
        written = dict.fromkeys(link.target for link in wikilinks(text))
        return Shown(
            path,
            records.title_of(path, document),
            scopes.scope_of(vault, path),
            document.fields,
            document.body.strip("\n"),
            files.digest(text.encode()),
            {name: next(iter(refs.targets(db, name)), None) for name in written},
            refs.backlinks(db, path),
            [problem for problem in cache.problems(db) if path in problem.message],
        )

    with cache.one_scan(vault) as vault:
        path = refs.resolve_anywhere(vault, ref)
        return cache.read(vault, read, refs.NAMES, refs.LINKS)
