"""Two machines that work apart, and the ways in which their files come together."""

import os
import shutil

import dil
from dil.markdown import frontmatter
from dil.sync import logs
from dil.sync.reconcile import reconcile
from dil.tasks.validate import validate
from dil.vault import layout
from tests.helpers import ACTIVE
from tests.sync.engines import git_merge, put, texts
from tests.sync.model import START, clock_at

MARK = ".sync-conflict-20270105-091500-ABCDEFG"


def at(minutes):
    """Sets the clock, counting from a fixed start."""
    return clock_at(START + minutes * 60)


def task(vault, task_id):
    return frontmatter.parse(vault.read(f"{ACTIVE}/{task_id}.md"))


def by_title(vault):
    documents = (task(vault, name[:-3]) for name in vault.names(ACTIVE) if name.endswith(".md"))
    return {document.get("title"): document for document in documents}


def log_rows(vault):
    return logs.rows_of(vault.read(layout.TASK_LOG))


def forget_home(vault):
    """As in a vault of the original's, where each machine numbers in sequence."""
    put(vault.root, f"{vault.machine}/{layout.TASK_NUMBERS}", None)


def assert_settled(vault):
    assert [f.message for f in validate(vault).findings if f.severity == "error"] == []
    assert not list(filter(layout.conflict_original, texts(vault.root)))
    before = texts(vault.root)
    assert reconcile(vault).changes == []
    assert texts(vault.root) == before


class Pair:
    def __init__(self, here, there):
        self.here, self.there = here, there
        self.base = texts(here.root)

    def deliver(self, *paths, mark=MARK, source=None, target=None):
        """Bring the other machine's changes here. One that meets a change arrives as a copy."""
        ours, theirs = texts((target or self.here).root), texts((source or self.there).root)
        for path in paths or {*theirs, *self.base}:
            base, own, text = self.base.get(path), ours.get(path), theirs.get(path)
            if text in (base, own) or (text is None and own != base):
                continue
            place = path if own in (base, None) else mark.join(os.path.splitext(path))
            put((target or self.here).root, place, text)

    def by_copies(self):
        """Each machine gets the other's files and reconciles. They must write the same bytes."""
        before = shutil.copytree(self.here.root, f"{self.here.root}-before")
        self.deliver()
        self.deliver(source=dil.open_vault(before), target=self.there)
        with at(999):
            reconcile(self.there)
        result = reconcile(self.here)
        assert texts(self.here.root) == texts(self.there.root)
        assert_settled(self.here)
        return result

    def by_git(self):
        """The other machine has pushed first."""
        result = git_merge(self.here, self.base, texts(self.there.root))
        assert_settled(self.here)
        return result

    def by_merge_file(self, spawn, *options):
        """`git merge-file` on each file, which is what a plain `git pull` does."""
        for path, text in texts(self.there.root).items():
            own, base = self.here.read(path), self.base.get(path, "")
            if own is None:
                put(self.here.root, path, text)
            elif text != base:
                put(self.there.root, ".base", base)
                files = self.here.path(path), self.there.path(".base"), self.there.path(path)
                spawn("merge-file", *options, *files)
        result = reconcile(self.here)
        assert_settled(self.here)
        return result
