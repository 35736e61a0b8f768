"""Who is calling, and how DIL came to think so."""

from typing import NamedTuple

from dil.vault import Vault, projects


class Identity(NamedTuple):
    vault: str
    machine: str
    assistant: str | None
    session: str | None
    project: str | None
    scope: str | None
    sources: dict[str, str]


def whoami(vault: Vault, project: str | None = None) -> Identity:
    """The vault and the caller, and where each value came from."""
    project, project_source = projects.current(vault, project)
    sources = {"vault": vault.source, **vault.identity_sources(), "project": project_source}
    return Identity(
        vault.root, vault.machine, vault.assistant, vault.session, project, vault.scope, sources
    )
