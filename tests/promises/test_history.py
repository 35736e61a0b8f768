from dil.vault import layout
from tests.helpers import ACTIVE, write
from tests.promises.stocked import NOTE


def test_a_tasks_history_says_who_changed_what_newest_first(cli, stocked):
    cli("task", "set", "DIL-1101", "--priority", "high", "--assistant", "gemini")

    entries = cli.json("history", "Fix the gate")["entries"]

    assert [(entry["actor"], entry["change"]) for entry in entries] == [
        ("gemini", "priority: normal->high"),
        ("codex", "created canonical personal task"),
    ]


def test_a_notes_history_follows_it_across_scopes_and_into_the_trash(cli, stocked):
    cli("promote", NOTE)
    cli("forget", "Deploy day", "--reason", "a | b")

    entries = cli.json("history", "Deploy day")["entries"]

    assert {entry["action"] for entry in entries} == {"create", "relocate", "retire"}
    assert (entries[0]["reason"], entries[-1]["action"]) == ("a | b", "create")


def test_a_record_that_is_gone_has_a_history_and_an_unknown_one_is_an_error(cli, stocked):
    cli("forget", NOTE, "--reason", "private", "--permanent")
    (stocked / ACTIVE / "DIL-1101.md").unlink()

    assert cli.json("history", NOTE)["entries"][0]["action"] == "delete"
    assert cli.json("history", "dil-1101")["total"] == 1
    assert cli.json("history", "DIL-9", code=2)["error"]["code"] == "not-found"


def test_a_long_log_gives_every_row_of_one_task_and_none_of_another(cli, stocked):
    rows = (
        f"| 2020-01-01T00:00:00Z | codex | m | dil-{1101 if n % 7 else 11010} | update | {n} | ß\n"
        for n in range(1400)
    )
    with (stocked / layout.TASK_LOG).open("a", encoding="utf-8") as log:
        log.writelines(rows)

    _created, *entries = cli.json("history", "DIL-1101", "--limit", "0")["entries"]

    assert [int(entry["change"]) for entry in entries] == [n for n in range(1400) if n % 7][::-1]


def test_the_list_is_short_and_one_bad_log_hides_no_other(cli, stocked):
    write(stocked, "server/gemini/handoffs/change_log.md", b"\xff")

    ran = cli("history", "--limit", "2")

    assert ran.out.splitlines()[2:] == ["5 more not shown; --limit 0 shows all."]
    assert "server/gemini/handoffs/change_log.md:1 is not UTF-8" in ran.err


def test_notes_that_had_one_path_in_turn_have_a_history_each(cli, stocked):
    def actors(ref):
        return {entry["actor"] for entry in cli.json("history", ref)["entries"]}

    def add(assistant):
        return cli.json(
            "remember", "Day", "--text", assistant, "--shared", "--assistant", assistant
        )

    path = add("gemini")["path"]
    trashed = cli.json("forget", path, "--reason", "old", "--assistant", "gemini")["trash_path"]
    assert add("opencode")["path"] == path
    assert (actors(trashed), actors(path)) == ({"gemini"}, {"opencode"})

    own = cli.json("remember", "Night", "--text", "First.")["path"]
    promoted = cli.json("promote", own)["path"]
    assert cli.json("remember", "Night", "--text", "Second.")["path"] == own
    assert [cli.json("history", ref)["total"] for ref in (promoted, own)] == [3, 1]


def test_a_note_that_was_restored_after_a_namesake_keeps_its_own_rows(cli, stocked):
    trashed = []
    for text in ("first", "second"):
        path = cli.json("remember", "Day", "--text", text)["path"]
        trashed.append(cli.json("forget", path, "--reason", text)["trash_path"])
    cli("restore", trashed[0])

    entries = cli.json("history", cli.json("promote", path)["path"])["entries"]

    assert "first" in [entry["reason"] for entry in entries]
