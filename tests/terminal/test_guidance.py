import pytest

from dil.cli.catalog import COMMANDS
from tests.helpers import Cli


def test_a_bare_dil_shows_the_state_and_what_to_run(cli, root):
    cli("task", "add", "Replace the router", "--priority", "critical")
    cli("task", "add", "Wait", "--status", "blocked")
    cli("remember", "Deploy day")

    out = cli().out

    assert f"Vault      {root}\nNotes      1\nTasks      2 open: 1 blocked, 1 todo\n" in out
    assert "Needs you  1 urgent, 1 blocked\n" in out
    assert "dil brief" in out
    assert cli.json("--base", root)["needs"]["urgent"] == 1


def test_a_bare_dil_with_no_vault_says_how_to_start_and_makes_nothing(capsys, home):
    assert "There is no vault yet" in Cli(capsys)().out
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("remeber x", "remember"),
        ("tsk list", "task"),
        ("task lsit", "task list"),
        ("claim", "task claim"),
        ("search x", "recall"),
        ("task create x", "task add"),
        ("task list --limt 3", "--limit"),
        ("completion bsh", "bash"),
        ("task set DIL-1100 --status blokced", "blocked"),
        ("task list --project shpo", "shop"),
        ("task done DIL-110", "DIL-1100"),
        ("show DLI-1100", "DIL-1100"),
    ],
)
def test_a_slip_gets_a_guess(cli, typed, meant):
    cli("task", "add", "Take cards", "--project", "shop")

    assert f"Did you mean {meant}?" in cli(*typed.split(), code=2).err


def test_a_word_like_no_command_gets_no_guess(cli):
    assert "Did you mean" not in cli("task", "xyzzy", code=2).err


def test_an_option_before_its_command_is_explained(cli):
    assert "Put options after the command" in cli("--base", "x", "task", "list", code=2).err


def test_every_command_has_help_with_an_example(cli):
    overview = cli("--help").out
    for command in COMMANDS:
        assert f"  {command}  " in overview
        assert "dil" in cli("help", *command.split()).out.partition("\nexample:\n")[2]
