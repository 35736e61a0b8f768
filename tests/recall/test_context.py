import re
import shlex

import pytest

import dil
from dil.overview.context import context
from tests.helpers import CHECKOUT, write


@pytest.fixture
def busy(cli, root):
    write(root, "_shared/rules/review.md", "# Review\n\nEvery change is reviewed.")
    write(root, "laptop/codex/profiles/core-profile.md", "Prefers short answers. [[source]]")
    write(root, "_shared/_hot.md", "# Hot State\n\n## What We Were Doing\nRewiring the rack.")
    cli("remember", "zz never force-push", "--text", "Not even with a lease.", "--pin")
    cli(
        "remember",
        "Private habit",
        "--text",
        "x",
        "--pin",
        "--assistant",
        "gemini",
        "--project",
        "x",
    )
    cli("task", "add", "Passed on")
    cli("task", "handoff", "DIL-1100", "--to", "laptop/codex", "--assistant", "gemini")
    cli("task", "add", "My own", "--owner", "codex")
    cli("task", "add", "Overdue", "--due", "2020-01-01")
    cli("remember", "Shop note", "--project", "shop")
    cli("remember", "Garden note", "--project", "garden")


def test_the_most_binding_comes_first_and_each_item_names_its_source(cli, busy):
    text = cli.json("context", "--project", "shop")["text"]

    in_order = [
        "You are laptop/codex",
        "zz never force-push (laptop/codex/observations/zz-never-force-push.md): Not even with",
        "(_shared/rules/review.md): Every change is reviewed.",
        "core-profile.md): Prefers short answers.\n",
        "DIL-1100 Passed on, from laptop/gemini",
        "DIL-1101 My own",
        "DIL-1102 Overdue",
        "Rewiring the rack.",
        "Shop note",
        "## Left out",
    ]
    assert sorted(in_order, key=text.index) == in_order
    assert "Private habit" not in text and "Garden note" not in text


def test_a_large_vault_fits_with_pinned_rules_first_and_says_what_was_left_out(cli, root, busy):
    for number in range(300):
        write(root, f"_shared/{'rules' if number % 2 else 'lessons'}/n{number}.md", "word " * 200)

    text = cli("context").out

    assert len(text) <= 6000
    assert text.index("never force-push") < text.index("_shared/rules/")
    assert "DIL-1100 Passed on" in text and "Rewiring the rack." in text
    assert re.search(r"## Left out\n- 1\d\d rules and policies: `dil ", text)


def test_no_budget_is_ever_exceeded(vault, root, busy):
    dil.remember(vault, dil.Draft("Long", "line\n" * 5000, pin=True))
    for budget in (0, 1, 40, 150, 333, 700, 1000, 2500, 6000):
        assert len(context(vault, budget).text) <= budget
    assert "never force-push" in context(vault, 1000).text


def test_the_agents_first_page_is_short_and_every_command_in_it_works(cli):
    page = (CHECKOUT / "READ_THIS_DIL_FIRST.md").read_text()
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()

    assert len(page) <= 4000 and len(commands) > 10
    for command in commands:
        cli(*shlex.split(command)[1:])
    for mentioned in re.findall(r"`dil ([a-z ]+)`", page):
        assert "example:" in cli(*mentioned.split(), "--help").out


def test_the_lines_of_a_note_stay_lines(cli):
    cli("remember", "Release", "--pin", "--text", "make build  # never skip\nmake publish")
    assert "\n  make build  # never skip\n  make publish\n" in cli("context").out
