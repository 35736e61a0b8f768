from pathlib import Path

from tests.helpers import ACTIVE, snapshot, spawn, write


def test_by_default_the_page_stays_out_of_the_vault(cli, root, home):
    cli("task", "add", "Replace the router")
    before = snapshot(root)

    page = Path(cli.json("board")["path"])

    assert page.is_relative_to(home / ".cache")
    assert "Replace the router" in page.read_text()
    assert snapshot(root) == before


def test_open_hands_the_page_to_the_browser(root, home):
    browser = write(home, "browser", f'#!/bin/sh\necho "$1" > {home}/opened\n')
    browser.chmod(0o755)

    spawn("board", "-o", "my board.html", "--open", env={"BROWSER": str(browser)})

    assert (home / "opened").read_text() == (home / "my board.html").as_uri() + "\n"


def test_the_page_never_replaces_a_record_or_a_folder(cli, root, home):
    cli("task", "add", "Replace the router")
    before = snapshot(root)

    cli("board", "-o", root / ACTIVE / "DIL-1100.md", code=2)
    cli("board", "-o", home, code=2)
    cli("board", "-o", root / "board.html", "--dry-run")

    assert snapshot(root) == before


def test_a_broken_file_is_named_on_the_page_and_hides_no_other(cli, root):
    cli("task", "add", "Replace the router")
    write(root, f"{ACTIVE}/DIL-7.md", b"caf\xe9")

    page = Path(cli.json("board")["path"]).read_text()

    assert "DIL-7.md is not UTF-8" in page
    assert "Replace the router" in page
