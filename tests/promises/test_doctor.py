import pytest

from tests.helpers import ACTIVE, edit, snapshot, write
from tests.promises.stocked import NOTE

INDEX = "laptop/codex/_meta/vault_index.md"
PROJECTS = "_shared/_meta/project_registry.md"
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def sound(cli, root):
    cli("remember", "Deploy day", "--text", "We deploy on Tuesdays.")
    cli("task", "add", "Fix the gate")
    return root


def found(cli, code=0):
    findings = cli.json("doctor", code=code)["findings"]
    assert all(finding["message"] and finding["remedy"] for finding in findings)
    return [(finding["code"], finding["path"], finding["line"]) for finding in findings]


@pytest.mark.parametrize(
    ("path", "content", "code", "line", "exit_code"),
    [
        ("a.md", "---\ntitle: Deploy: step two\n---\n", "invalid-yaml", 2, 0),
        ("a.md", "---\ntitle: A\n\nBody", "unclosed-header", 1, 1),
        ("a.md", "---\nstatus: a\nstatus: b\n---\n", "repeated-key", 3, 1),
        ("a.md", "---\ntitle: A\ndue: 01/02/2027\n---\n", "ambiguous-date", 3, 0),
        ("a.md", "---\nmemoryType: rule\n---\n", "note-header", 1, 0),
        ("a.md", "A\n<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\n", "conflict-markers", 2, 1),
        ("a.md", "fine\ncafé".encode("latin-1"), "not-utf8", 2, 1),
        (PROJECTS, "| slug |\r|---|\r| garden |\r", "cr-line-ends", 1, 1),
        ("a.md", "---\n" + "k: [" * 30 + "\n---\n", "header-too-large", 1, 1),
        pytest.param("a.md", f"---\ntitle: {'a' * 1001}\n---\n", "too-long", 2, 0, id="title"),
        ("a.md", "See\n[[nowhere]].", "broken-link", 2, 0),
        ("a.md", "Owner:\nTBD", "placeholder", 2, 0),
        ("a.md", "Runs on <machine>.", "placeholder", 1, 0),
        ("a.md", f"Use\n{TOKEN}", "secret", 2, 1),
        ("_shared/reminders.md", f"- [ ] rotate {TOKEN}", "secret", 1, 1),
        ("Why?.md", "", "illegal-name", None, 0),
        ("aux.png", "", "illegal-name", None, 0),
        ("C# notes.md", "", "illegal-name", None, 0),
        ("plan.sync-conflict-20270105-091500-ABCDEFG.png", "", "conflict-copy", None, 1),
        (".syncthing.plan.md.tmp", "", "sync-leftover", None, 0),
        ("laptop/codex/by-hand.md", "Mine.", "not-indexed", None, 0),
        (PROJECTS, "| slug | status |\n|---|---|\n| My App | active |\n", "bad-registry", 3, 0),
        ("_shared/_meta/domain_registry.json", "{\n,}", "bad-json", 2, 1),
        ("_shared/_meta/agent_registry.json", "{\n,}", "bad-json", 2, 1),
        ("_shared/recurring_reminders.md", "| Tax | someday |", "bad-date", 1, 0),
        (f"{ACTIVE}/DIL-1101.md", b"\xff", "not-utf8", 1, 1),
    ],
)
def test_each_fault_is_named_once_with_file_and_line(
    cli, sound, path, content, code, line, exit_code
):
    write(sound, path, content)
    before = snapshot(sound)

    assert found(cli, exit_code) == [(code, path, line)]
    assert TOKEN not in cli("doctor", code=exit_code).out
    assert snapshot(sound) == before


def test_what_people_rightly_write_is_no_finding(cli, sound):
    write(sound, "files/plan.png", "")
    write(sound, "plan 2.md", "---\r\ntags: #a #b\r\ndue: 3 Feb 2027\r\n---\r\nA <b>token</b>.")
    write(
        sound,
        "diary/today.md",
        "[[Deploy day]] [[DIL-1100#Summary|it]] ![[plan.png]] [[task_index]] [[../plan 2]]\n"
        "`[[code]]` and `TBD`\n```\n[[code]] <machine>\n```\n",
    )

    assert found(cli) == []
    assert cli("doctor").out.endswith("Passed: 0 error(s), 0 warning(s).\n")


def test_a_link_to_a_forgotten_note_offers_to_restore_it(cli, sound):
    write(sound, "a.md", "[[deploy-day]]")
    cli("forget", NOTE, "--reason", "old")

    assert f"dil restore _shared/_trash/{NOTE}" in cli("doctor").out


def test_reconcile_repairs_what_doctor_sends_it_to(cli, sound):
    edit(sound, INDEX, "| Deploy day |\n", f"| Deploy day |\n| {NOTE} | Twice |\n| gone.md | A |\n")
    edit(sound, f"{ACTIVE}/DIL-1100.md", "status: todo", "status: Done")
    write(sound, "laptop/codex/by-hand.md", "Mine.")
    write(
        sound, NOTE.replace(".md", " (Conflicted copy desk 202701050915).md"), snapshot(sound)[NOTE]
    )

    codes = {code for code, _, _ in found(cli, 1)}
    assert codes == {"index-row", "index-duplicate", "index-orphan", "not-indexed", "conflict-copy"}
    cli("reconcile")
    assert found(cli) == []


def test_the_text_is_grouped_and_short_and_one_kind_hides_no_other(cli, sound):
    for number in range(9):
        write(sound, f"{number}.md", "TBD")
    write(sound, "z.md", "---\na: b: c\n---\n")

    text = cli("doctor").out

    assert text.startswith("notes: 0 error(s), 10 warning(s)\n")
    assert "z.md:2" in text
    assert "5 more not shown" in text
    assert cli("doctor", "--limit", "0").out.count("placeholder TBD") == 9
