"""Commit the vault's files. Git's own index is replaced in one step, and never left locked."""

import os
import shutil
from collections.abc import Mapping
from functools import cache

from dil.sync import git_guards
from dil.sync.git_repo import Repo, joined
from dil.vault import Vault, files, layout, scan

# Of files that git does not track yet, hidden and temporary ones stay here. The last match decides.
_IGNORED = (
    ".*",
    "!.gitkeep",
    "!.gitignore",
    "!.gitattributes",
    "!.md",
    "!.*.md",
    "._*",
    ".#*",
    "~syncthing~*",
    "~$*",
)


def merge_marker(vault: Vault) -> str:
    """Names a commit whose changes are in the files, but which is no parent of HEAD yet.

    It is written in the merge's own transaction, so a kill cannot part the two.
    """
    return f"{layout.STATE}/{os.stat(vault.root).st_ino}/git-merged"


def _changed_paths(repo: Repo, index: str) -> list[str]:
    """What differs from the index, without what is not the vault's."""

    @cache
    def is_foreign(folder: str) -> bool:
        return bool(folder) and (
            is_foreign(os.path.dirname(folder)) or scan.is_foreign(repo.vault.path(folder))
        )

    unwanted = [f"--exclude={pattern}" for pattern in _IGNORED]
    kinds = ("--modified", "--others", "--exclude-standard")
    listed = repo.run("ls-files", "-z", *kinds, *unwanted, index=index)
    return [
        path
        for path in sorted(listed.split("\0"))
        # Git lists a repository inside the vault as its folder.
        if os.path.basename(path)
        and not path.startswith(f"{layout.STATE}/")
        and not is_foreign(os.path.dirname(path))
    ]


def commit_files(repo: Repo, known: str | None, *, allow_deletions: bool) -> str:
    """Commit the files as they are, and return HEAD. `known` is on the remote already.

    The caller holds the vault's lock, so that no write is half in the commit.
    """
    vault, head = repo.vault, repo.commit_of("HEAD")
    real_index = f"{repo.git_dir}/index"
    index = os.path.join(repo.new_folder(), "index")
    if os.path.exists(real_index):
        # With its times, by which git knows the files that it need not read again.
        shutil.copy2(real_index, index)
    repo.run("read-tree", "--reset", head or repo.tree_of(None), index=index)
    paths, parents = _changed_paths(repo, index), _parents(repo, head)
    update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
    repo.run(*update, stdin=joined(paths), index=index)
    tree = repo.run("write-tree", index=index)
    if len(parents) == 1 and tree == repo.tree_of(parents[0]):
        commit = parents[0]
    else:
        verb = "Merge" if len(parents) > 1 else "Save"
        commit = _commit(repo, tree, parents, f"{verb} the vault on {vault.machine}")
        git_guards.refuse_credentials(repo, commit, [*parents, known])
        if parents and not allow_deletions:
            git_guards.refuse_mass_deletion(repo, parents[-1], commit)
    if commit != head:
        repo.run("update-ref", "-m", "dil sync", "HEAD", commit, head or "")
    files.move(index, real_index)
    if not vault.dry_run:
        files.remove(vault.real(merge_marker(vault)))
    return commit


def _parents(repo: Repo, head: str | None) -> list[str]:
    marked = repo.vault.read(merge_marker(repo.vault))
    merged = repo.commit_of(marked.strip()) if marked else None
    if merged is None or repo.contains(head, merged):
        return [head] if head else []
    return [merged] if head is None or repo.contains(merged, head) else [head, merged]


def propose(repo: Repo, parent: str, texts: Mapping[str, str | None], message: str) -> str:
    """A commit that changes these files, and that neither the disk nor any branch shows."""
    index = repo.index_of(parent)
    for path, text in texts.items():
        if text is None:
            repo.run("update-index", "--force-remove", "--", path, index=index)
            continue
        blob = repo.run("hash-object", "-w", "--stdin", f"--path={path}", stdin=text.encode())
        mode = "100755" if os.access(repo.vault.path(path), os.X_OK) else "100644"
        repo.run("update-index", "--add", "--cacheinfo", mode, blob, path, index=index)
    return _commit(repo, repo.run("write-tree", index=index), [parent], message)


def _commit(repo: Repo, tree: str, parents: list[str], message: str) -> str:
    lineage = (word for parent in parents for word in ("-p", parent))
    return repo.run("commit-tree", "--no-gpg-sign", *lineage, "-m", message, tree)
