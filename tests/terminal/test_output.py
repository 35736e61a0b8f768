import json
import os
import pty
import re
import subprocess
import sys

import pytest
from rich.cells import cell_len

from tests.helpers import ACTIVE, CHECKOUT, SCRIPTS, edit, write

REGISTRY = "_shared/_meta/domain_registry.json"


def on_a_terminal(*args, **env):
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "100", **env}
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    shown = b""
    with subprocess.Popen([SCRIPTS / "dil", *args], env=env, **streams), open(ours, "rb") as screen:
        os.close(theirs)
        try:
            while more := screen.read1():
                shown += more
        except OSError:
            # Linux ends a terminal's output with an error.
            pass
    return shown.decode().replace("\r\n", "\n")


def unstyled(shown):
    return re.sub(r"\x1b\[[\d;]*m|\x1b\]8;[^\x1b]*\x1b\\", "", shown)


@pytest.fixture
def tasks(cli, root):
    registry = json.loads((root / REGISTRY).read_text())
    system = {"base_url": "https://tickets.example/", "prefixes": ["ACME"]}
    system["browse_url_template"] = "{base_url}/browse/{ticket_id}"
    registry["domains"]["work"]["ticket_systems"] = [system]
    write(root, REGISTRY, json.dumps(registry))
    cli("task", "add", "Fix login", "--domain", "work", "--id", "ACME-12", "--due", "2020-01-01")
    cli("task", "add", "Mend [bold]it[/] :smile: BELL", "--owner", "备份", "--priority", "high")
    edit(root, f"{ACTIVE}/DIL-1100.md", "BELL", "\x1b]0;x\x07")


def test_a_terminal_gets_an_aligned_table_with_ids_that_link_to_their_tickets(tasks):
    shown = on_a_terminal("task", "list")

    header, first, second = unstyled(shown).splitlines()
    starts = [(header, "TITLE"), (first, "Mend"), (second, "Fix login")]
    assert len({cell_len(line.partition(word)[0]) for line, word in starts}) == 1
    assert re.search(r"\x1b\[33mhigh", shown)
    assert re.findall(r"\x1b\]8;[^;]*;(http[^\x1b]*)", shown) == [
        "https://tickets.example/browse/ACME-12"
    ]


@pytest.mark.parametrize("command", ["task list", "brief", "show DIL-1100"])
def test_vault_text_is_never_markup_or_an_escape_code(tasks, command):
    assert r"Mend [bold]it[/] :smile: \u001b]0;x\u0007" in unstyled(on_a_terminal(*command.split()))


def test_the_briefing_is_laid_out_rather_than_shown_as_markdown(tasks):
    shown = on_a_terminal("brief")

    assert "\x1b[1;31mURGENT" in shown
    assert re.search(r"ACME-12 +normal +Fix login \[general\] +OVERDUE by \d+", unstyled(shown))
    assert "**" not in shown


def test_no_color_and_an_agents_terminal_get_no_escape_codes(cli, tasks):
    assert "\x1b" not in on_a_terminal("task", "list", NO_COLOR="1")
    assert on_a_terminal("task", "list", GEMINI_CLI="1") == cli("task", "list").out


def test_a_pipe_gets_plain_text_and_pays_nothing_for_the_terminal(tasks):
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "dil", "task", "list"],
        capture_output=True,
        text=True,
        cwd=CHECKOUT,
        env={**os.environ, "FORCE_COLOR": "1"},
    )

    assert ran.stdout.splitlines()[1].split()[:3] == ["ACME-12", "todo", "normal"]
    assert "\x1b" not in ran.stdout
    assert not re.search(r"\brich\b", ran.stderr)


def test_a_long_excerpt_wraps_between_words_under_its_title(cli):
    words = "We deploy on Tuesdays because everybody is in the office then. " * 2
    cli("remember", "Release day", "--text", words)

    title, *excerpt, path = unstyled(on_a_terminal("recall", "deploy", COLUMNS="70")).splitlines()

    assert title.startswith("Release day")
    assert all(line.startswith("  ") and len(line) <= 70 for line in excerpt)
    assert " ".join(excerpt).split() == words.split()
    assert path.endswith("/release-day.md")
