import shutil
import socket

import pytest

from dil.sync import git_repo
from dil.sync.git_sync import sync
from tests.helpers import write

TOKEN = "ghp_" + "a1B2" * 9


def test_a_credential_is_neither_committed_nor_pushed(cli, laptop, root, remote, git):
    write(root, "_shared/keys.md", f"# Keys\n{TOKEN}\n")

    refusal = cli("sync", code=1).err
    assert "Line 2 of _shared/keys.md" in refusal
    assert TOKEN not in refusal

    write(root, "_shared/keys.md", "# Keys\nIn the keychain.\n")
    cli("sync")
    assert TOKEN not in git(remote, "log", "-p")


def test_a_credential_in_a_commit_made_by_hand_stops_the_push(cli, laptop, root, git):
    for content in (TOKEN, "Gone."):
        write(root, "keys.md", content)
        git(root, "add", "keys.md")
        git(root, "commit", "-m", "Keys")

    assert cli.json("sync", code=1)["error"]["code"] == "secret"


def test_a_line_that_was_allowed_once_stops_no_machine_again(cli, laptop, desk, root):
    write(root, "example.md", f"Such as {TOKEN}\n")
    cli("sync", "--allow-secret")
    sync(desk)
    write(desk.root, "example.md", f"Such as {TOKEN}\nMore.\n")

    assert sync(desk).sent == ["example.md"]


def test_an_allowed_private_key_does_not_let_another_through(cli, laptop, root):
    block = "-----BEGIN {0}-----\n{1}\n-----END {0}-----\n"
    write(root, "example.txt", block.format("PRIVATE KEY", "MIIEvQIBADANBg" * 4))
    cli("sync", "--allow-secret")
    write(root, "real.txt", block.format("PRIVATE KEY", "MIIEowIBAAKCAQ" * 4))

    assert cli.json("sync", code=1)["error"]["path"] == "real.txt"


def test_deleting_most_of_the_vault_needs_a_word_but_moving_it_does_not(cli, laptop, root):
    for number in range(8):
        write(root, f"notes/{number}.md", "Text\n")
    cli("sync")
    (root / "notes").rename(root / "moved")
    cli("sync")
    shutil.rmtree(root / "moved")

    assert cli.json("sync", code=1)["error"]["code"] == "mass-deletion"
    assert len(cli.json("sync", "--allow-deletions")["sent"]) == 8


def test_a_password_in_a_url_is_neither_stored_nor_shown(cli, root, git, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/vault.git"

        refused = cli("sync", "--remote", url, code=1)
        assert not (root / ".git").exists()
        git(root, "init")
        git(root, "remote", "add", "origin", url)
        offline = cli("sync", code=4)

    assert "hunter2" not in refused.err + offline.err


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://token@example.com/a.git?key=1", "https://example.com/a.git"),
        ("ssh://me:p@ss@example.com/a", "ssh://example.com/a"),
        ("ssh://git@example.com:22/a", "ssh://git@example.com:22/a"),
    ],
)
def test_a_url_is_shown_without_credentials(url, shown):
    assert git_repo.without_credentials(url) == shown
