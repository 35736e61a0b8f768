"""Import the instruction and memory files of agent hosts, one note for each section."""

import os
import re
from collections.abc import Iterator, Sequence
from glob import glob
from itertools import pairwise

from dil.errors import DilError
from dil.importers import markdown, origins
from dil.importers.notes import Found, add_notes
from dil.importers.origins import Imported, Skipped
from dil.markdown.document import Document
from dil.markdown.scalars import Writable
from dil.markdown.sections import sections
from dil.markdown.slugs import slug
from dil.markdown.values import as_tags
from dil.vault import Vault, agent_hosts, domains, projects, secrets

_CLAUDE = "claude-code"
_IN_A_HOME = {
    _CLAUDE: ("CLAUDE.md", "projects/*/memory/**/*.md"),
    "codex": ("AGENTS.md", "AGENTS.override.md", "memories/**/*.md"),
    "opencode": ("AGENTS.md",),
    "gemini": ("GEMINI.md", "tmp/*/memory/**/*.md"),
    "openclaw": ("AGENTS.md", "MEMORY.md", "USER.md", "TOOLS.md", "memory/**/*.md"),
}
_IN_A_PROJECT = ("CLAUDE.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", ".cursor/rules/*.mdc")
_OUR_BLOCK = r"(?s)<!-- DIL_BOOTSTRAP_START -->.*?<!-- DIL_BOOTSTRAP_END -->"


def import_agents(
    vault: Vault,
    folders: Sequence[str | os.PathLike[str]] = (),
    *,
    project: str | None = None,
    own: bool = False,
) -> Imported:
    """Import this user's files, and the project files in each of `folders`."""
    found: list[Found] = []
    skipped: list[Skipped] = []
    places = [*_host_places(skipped)]
    for folder in map(origins.source_folder, folders):
        places.append((os.path.basename(folder), folder, _IN_A_PROJECT))
    for label, folder, patterns in places:
        fields = {"project": str(projects.current(vault, project, folder).value)}
        for pattern in patterns:
            for name in sorted(glob(pattern, root_dir=folder, recursive=True)):
                path = os.path.join(folder, name)
                try:
                    found += _notes(vault, path, f"{label}/{name}", fields, skipped)
                except DilError as error:
                    skipped.append(origins.refused(path, error))
    return add_notes(vault, "import agents", found, skipped, own=own, skip_twins=True)


def _host_places(skipped: list[Skipped]) -> Iterator[tuple[str, str, Sequence[str]]]:
    homes = {host.assistant: host.home for host in agent_hosts.HOSTS.values()}
    homes["openclaw"] = agent_hosts.openclaw_workspace()
    yield from ((host, homes[host], patterns) for host, patterns in _IN_A_HOME.items())
    path = os.path.join(homes[_CLAUDE], "settings.json")
    try:
        domains.read_json(path)
    except DilError as error:
        skipped.append(origins.refused(path, error))
    if moved := agent_hosts.claude_memory():
        yield _CLAUDE, moved, ("**/*.md",)


def _notes(
    vault: Vault, path: str, name: str, shared_fields: dict[str, str], skipped: list[Skipped]
) -> Iterator[Found]:
    if vault.holds(path):
        skipped.append(Skipped(path, "It is in the vault already."))
        return
    document = markdown.parse(path)
    body, blocks = re.subn(_OUR_BLOCK, "", document.body)
    if blocks:
        skipped.append(Skipped(f"{path}#DIL_BOOTSTRAP", "It is the block that DIL installed."))
    label, day = name.partition("/")[0], markdown.day_of(path)
    tags = [slug(label), *as_tags(document.fields.get("tags"))]
    fields: dict[str, Writable] = {**shared_fields, "date": day, "updated": day, "tags": tags}
    if description := document.get("description"):
        fields["description"] = description
    for heading, text in _parts(body):
        # The source is printed even for a section that is refused.
        source = f"{path}#{heading}" if heading and not any(secrets.find(heading)) else f"{path}#"
        title = heading or _title(document, name)
        if re.sub(r"(?s)<!--.*?-->", "", text).strip():
            stem = f"{os.path.splitext(name)[0]}/{slug(title)}"
            yield Found(source, stem, title, text, fields)
        elif heading:
            skipped.append(Skipped(source, "It is a heading with no text of its own."))


def _title(document: Document, name: str) -> str:
    label, file = name.partition("/")[0], os.path.basename(name)
    given = (document.get(key) for key in ("title", "name", "description"))
    return next(filter(None, given), f"{file} of {label}")


def _parts(body: str) -> Iterator[tuple[str, str]]:
    """What precedes the first heading, then each section with its subsections.

    A `#` heading names the file rather than a section, so it keeps only its own text.
    """
    cuts, end = [("", 0, 0)], 0
    for section in sections(body):
        if section.start >= end:
            cuts.append((section.title, section.start, section.body_start))
            end = section.end if section.level > 1 else 0
    for (title, _, start), (_, stop, _) in pairwise([*cuts, ("", len(body), 0)]):
        yield title, body[start:stop]
