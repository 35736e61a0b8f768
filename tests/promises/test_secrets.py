"""The credentials here are made up, and joined at run time so that no scanner takes them."""

import pytest

from dil.vault import secrets
from tests.helpers import snapshot, write

FILLER = "a1B2c3D4" * 12


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "Q7" * 8,
        f"aws_secret_access_key = {FILLER[:40]}",
        f"token=ghp_{FILLER[:36]}",
        f"sk-{FILLER[:48]}",
        f'"sk-proj-{FILLER}"',
        f"sk-ant-api03-{FILLER}",
        f"Bearer eyJ{FILLER[:20]}.eyJ{FILLER}.{FILLER[:43]}",
        "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nb3Bl",
        "postgres://app:" + "s3cr3t@db.example.com/app",
        "postgres://app:" + "$uper5ecret!@db.example.com/app",
        "postgres://app:" + "%21abcDEF12@db.example.com/app",
        "smtp://me@example.com:" + "hunter22@mail.example.com",
    ],
)
def test_a_credential_is_found_with_its_line(text):
    assert [secret.line for secret in secrets.find(f"Connect with\n{text}")] == [2]


@pytest.mark.parametrize(
    "text",
    [
        "The GitHub token starts with ghp_ and is in the keychain.",
        "ghp_" + "x" * 36,
        "sk-ant-api03-" + "x" * 40,
        "The file starts with `-----BEGIN RSA " + "PRIVATE KEY-----`.",
        "postgres://app:${PASSWORD}@db.example.com/app",
        "postgres://app:$DB_PASSWORD@db.example.com/app",
        "postgres://app:$(pass)@db.example.com/app",
        "postgres://app:$dbPassword@db.example.com/app",
        "postgres://app:<password>@db.example.com/app",
        "postgres://%s:%s@db.example.com/app",
        "http://localhost:8080?to=me@example.com",
        "ssh://git@example.com:22/repo",
        "task-proj-move-the-database-to-the-new-server-before-march",
    ],
)
def test_a_sentence_about_a_credential_is_none(text):
    assert list(secrets.find(text)) == []


def test_a_note_that_holds_one_by_hand_can_be_edited_and_forgotten_but_gain_no_other(cli, root):
    note = write(root, "laptop/codex/a.md", f"## Key\nghp_{FILLER[:36]}\n\n## Plan\nOld.\n")
    cli("amend", note, "--section", "Plan", "--text", "New.")
    before = snapshot(root)

    cli("amend", note, "--section", "Plan", "--text", f"sk-{FILLER}", code=1)

    assert snapshot(root) == before
    cli("forget", note, "--reason", "leaked")
