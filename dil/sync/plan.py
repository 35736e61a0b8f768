"""What a reconcile has found and what it means to do. Nothing here touches the disk."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from dil.markdown import frontmatter
from dil.markdown.document import Document
from dil.results import Finding
from dil.sync.versions import Version
from dil.vault import layout
from dil.vault.domains import Domain, TaskFolder


class Change(NamedTuple):
    action: str  # merge, renumber, update, adopt, index, counter or log
    path: str
    message: str


class Resting(NamedTuple):
    """What the cache tells of a record that is left unread."""

    listed_title: str | None  # if its scope's index should list it
    ids: str  # the task ids in its text, with spaces between
    sources: tuple[str, ...]  # where it was before it was moved
    task_id: str  # empty for a note
    status: str
    index_row: str
    origin: tuple[str, ...]


class Plan:
    def __init__(self, settled: bool) -> None:
        self.domains: dict[str, Domain] = {}
        self.folders: dict[str, TaskFolder] = {}
        self.settled = settled
        # Obsidian Sync merges by characters. That blends values, and garbles rows that were moved.
        self.may_be_blended = False
        # Each file as it was found, and the versions of it by the path that it should have.
        self.found: dict[str, Document] = {}
        self.versions: dict[str, list[Version]] = {}
        self.resting: dict[str, Resting] = {}
        # Has those of these paths that rest read, so that they are among the versions too.
        self.wake: Callable[[Iterable[str]], None] = lambda _paths: None
        # Paths with a version that cannot be read. They are left as they are.
        self.unreadable: set[str] = set()
        # What is to be written. None removes a file.
        self.texts: dict[str, str | None] = {}
        # The files that take in another's version, whether or not that changes them.
        self.heirs: set[str] = set()
        self.changes: list[Change] = []
        self.unresolved: list[Finding] = []

    def folder_of(self, path: str) -> TaskFolder | None:
        return self.folders.get(path.rpartition("/")[0])

    def resting_tasks(self) -> dict[str, Resting]:
        return {path: each for path, each in self.resting.items() if each.task_id}

    def text(self, path: str) -> str | None:
        """The file's text as planned so far."""
        if path in self.texts:
            return self.texts[path]
        return self.found[path].text if path in self.found else None

    def document(self, path: str) -> Document | None:
        text, found = self.text(path), self.found.get(path)
        if text is None or (found and found.text == text):
            return None if text is None else found
        return frontmatter.parse(text)

    def put(
        self, path: str, text: str, action: str, message: str, replacing: Iterable[Version] = ()
    ) -> None:
        """Plan a file's text, and the removal of the other files whose versions went into it."""
        wanted: dict[str, str | None] = {version.path: None for version in replacing}
        wanted[path] = text
        if any(self.text(place) != new for place, new in wanted.items()):
            self.note(action, path, message)
        self.texts |= wanted
        if len(wanted) > 1:
            self.heirs.add(path)

    def why(self, versions: Sequence[Version]) -> tuple[str, str]:
        """The action and message for a record that is written from these versions."""
        first = versions[0]
        if len(versions) > 1:
            return "merge", f"merged {len(versions)} versions"
        if layout.conflict_original(first.path) or first.path not in self.found:
            return "merge", "an edit on one machine beats its deletion on another"
        return "update", "follows a renumbered task, or had its header mended"

    def note(self, action: str, path: str, message: str) -> None:
        self.changes.append(Change(action, path, message))

    def report(self, code: str, path: str, message: str, remedy: str) -> None:
        self.unresolved.append(Finding("warning", code, path, None, message, remedy))

    def wait(self, path: str, for_what: str) -> None:
        remedy = "Let the sync finish. If nothing more will arrive, run `dil reconcile --settled`."
        self.report("waiting", path, f"{path} waits for {for_what}", remedy)
