"""Make this machine's copy of a vault that is on a git remote."""

import os
import tempfile

from dil.errors import Conflict, Missing
from dil.results import Proof, Receipt
from dil.sync import git_remote
from dil.sync.git_repo import Repo
from dil.vault import Vault, create, files, layout

_SCRATCH = ".dil-joining-"
_REGULAR_FILE = "100"  # how its mode starts, in a git tree


def join(vault: Vault, url: str, *, make_default: bool = False) -> create.Initialised:
    """Clone into `vault.root`, which must be empty or absent. A failure leaves it so."""
    url, root = git_remote.checked_url(vault, url), vault.root
    if any(not name.startswith((_SCRATCH, ".DS_Store")) for name in files.list_names(root)):
        remedy = (
            "Give an empty folder. To merge this one with the remote, run `dil init` on it,"
            " then `dil sync --remote URL`."
        )
        raise Conflict("not-empty", f"{root} is not empty", remedy, root)
    near = root
    while not os.path.exists(near):
        near = os.path.dirname(near)
    with tempfile.TemporaryDirectory(None, _SCRATCH, None if vault.dry_run else near) as scratch:
        folder, receipt = _checked_out(Repo(vault, scratch, None), url)
        if not vault.dry_run:
            files.make_folder(root)
            # Without its repository a part of a vault cannot be pushed as if it were the whole.
            for name in sorted(os.listdir(folder), key=lambda n: (n == ".git", n == layout.SHARED)):
                os.rename(os.path.join(folder, name), vault.path(name))
            files.flush(root)
    return create.Initialised(root, create.adopt(vault, make_default=make_default), receipt)


def _checked_out(repo: Repo, url: str) -> tuple[str, Receipt]:
    cloned, upstream = git_remote.clone(repo, url)
    if layout.SHARED not in git_remote.require_vault(cloned, upstream):
        remedy = "Run `dil sync --remote URL` first, on the machine that has the vault."
        raise Missing("not-a-vault", f"{upstream.url} holds no vault yet", remedy)
    cloned.run("reset", "--hard", upstream.tracking_ref, "--")
    receipt = []
    for path, _, mode in cloned.difference(None, "HEAD"):
        if mode.startswith(_REGULAR_FILE):
            files.flush(place := os.path.join(cloned.work_tree, path))
            receipt.append(Proof(path, "create", files.digest_at(place), ""))
    return cloned.work_tree, receipt
