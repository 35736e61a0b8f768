"""The remote: setting it up, fetching from it and pushing to it. No vault lock is held here."""

import os
import re
from typing import NamedTuple

from dil.errors import BadInput, Missing, Refused
from dil.sync.git_repo import Repo, without_credentials
from dil.vault import Vault, layout, secrets

ORIGIN = "origin"
DEFAULT_BRANCH = "main"


class Upstream(NamedTuple):
    remote: str
    url: str  # without credentials
    branch: str  # on the remote

    @property
    def tracking_ref(self) -> str:
        return f"refs/remotes/{self.remote}/{self.branch}"


def checked_url(vault: Vault, url: str) -> str:
    """The URL as git will store it: a folder's path is made absolute."""
    if not url.strip() or url.startswith("-") or not url.isprintable():
        remedy = "Give one such as git@example.com:me/vault.git, or a bare repository's path."
        raise BadInput("bad-url", "That is not the URL of a git remote", remedy)
    has_password = re.match(r"[^/]*://[^/@]*:.*@", url)
    if (has_password or any(secrets.find(url))) and not vault.allow_secret:
        message = "The remote's URL holds a credential, which git would store in .git/config"
        remedy = "Leave it out, and use a git credential helper or an ssh key."
        raise Refused("secret", message, remedy)
    is_folder = ":" not in url.partition("/")[0]
    return os.path.abspath(os.path.expanduser(url)) if is_folder else url


def offline(url: str, cause: str, comfort: str = "") -> Missing:
    message = f"Offline, or cannot reach {without_credentials(url)}: {cause}"
    remedy = "Check the network, the URL and your key, then try again."
    return Missing("offline", message, comfort + remedy)


def clone(repo: Repo, url: str) -> tuple[Repo, Upstream]:
    """Clone into the scratch folder, with no file checked out and HEAD on an unborn branch."""
    folder = repo.new_folder()
    options = ("--progress", "--no-checkout", "--no-tags", "--origin", ORIGIN)
    ran = Repo(repo.vault, repo.scratch, None).attempt("clone", *options, "--", url, folder)
    if not ran.ok:
        raise offline(url, ran.cause)
    cloned = Repo(repo.vault, repo.scratch, os.path.join(folder, ".git"), folder)
    named = cloned.attempt("symbolic-ref", "--short", "HEAD").out or DEFAULT_BRANCH
    cloned.run("update-ref", "-d", f"refs/heads/{named}")
    branch = _branch_to_share(cloned, named)
    cloned.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    return cloned, _follow(cloned, url, branch)


def _branch_to_share(repo: Repo, preferred: str) -> str:
    """A bare repository's HEAD may name a branch that was never pushed."""
    refs = repo.run("for-each-ref", "--format=%(refname:lstrip=3)", f"refs/remotes/{ORIGIN}")
    names = [name for name in refs.split() if name != "HEAD"]
    usual = (name for name in (preferred, DEFAULT_BRANCH, "master") if name in names)
    return next(usual, names[0] if names else preferred)


def _follow(repo: Repo, url: str, branch: str) -> Upstream:
    local = _local_branch(repo)
    repo.run("config", f"branch.{local}.remote", ORIGIN)
    repo.run("config", f"branch.{local}.merge", f"refs/heads/{branch}")
    return Upstream(ORIGIN, without_credentials(url), branch)


def point_at(repo: Repo, url: str) -> None:
    """Make `url` the remote of a repository that exists already."""
    cloned, found = clone(repo, url)
    require_vault(cloned, found)
    repo.run("config", f"remote.{ORIGIN}.url", url)
    everything = f"+refs/heads/*:refs/remotes/{ORIGIN}/*"
    repo.run("config", "--replace-all", f"remote.{ORIGIN}.fetch", everything)
    _follow(repo, url, found.branch)


def require_vault(repo: Repo, upstream: Upstream) -> list[str]:
    """The names at the top of the remote, which must be a vault, or new but for a README."""
    names = repo.attempt("ls-tree", "-z", "--name-only", upstream.tracking_ref).out.split("\0")
    is_new = all(re.match(r"(?i)$|\.|readme|licen[cs]e", name) for name in names)
    # This project's source has a `_shared/` too.
    is_source = {"dil", "pyproject.toml"} <= set(names)
    if is_source or not (is_new or layout.SHARED in names):
        remedy = "Give an empty repository, or one that holds your vault."
        raise Refused("not-a-vault", f"{upstream.url} holds something other than a vault", remedy)
    return names


def _local_branch(repo: Repo) -> str:
    if ref := repo.attempt("symbolic-ref", "--quiet", "HEAD").out:
        return ref.removeprefix("refs/heads/")
    remedy = "Finish any rebase, or run `git switch BRANCH` in the vault."
    raise Refused("git-busy", "The vault's repository is on no branch", remedy, repo.vault.root)


def not_set_up(vault: Vault) -> Missing:
    remedy = "Run `dil sync --remote URL`. With another sync engine, run `dil reconcile` instead."
    return Missing("no-remote", f"{vault.root} has no git remote", remedy, vault.root)


def upstream_of(repo: Repo) -> Upstream:
    local = _local_branch(repo)
    listed = repo.run("config", "--list", "-z").split("\0")
    config = dict(entry.partition("\n")[::2] for entry in listed)
    remote = config.get(f"branch.{local}.remote", ORIGIN)
    if not (url := config.get(f"remote.{remote}.url")):
        raise not_set_up(repo.vault)
    branch = config.get(f"branch.{local}.merge", local).removeprefix("refs/heads/")
    return Upstream(remote, without_credentials(url), branch)


def fetch(repo: Repo, upstream: Upstream) -> str | None:
    """The remote's latest commit, or None if it has none yet."""
    options = ("--progress", "--prune", "--no-tags", "--no-recurse-submodules")
    ran = repo.attempt("fetch", *options, "--", upstream.remote)
    if not ran.ok:
        raise offline(upstream.url, ran.cause, "Local work goes on. ")
    return repo.commit_of(upstream.tracking_ref)


def push(repo: Repo, upstream: Upstream, commit: str) -> str | None:
    """Offer a commit, never by force. Returns why it was not taken, if it was not."""
    options = ("--progress", "--no-follow-tags", "--recurse-submodules=no")
    target = f"{commit}:refs/heads/{upstream.branch}"
    ran = repo.attempt("push", *options, "--", upstream.remote, target)
    return None if ran.ok else ran.cause or "no reason given"
