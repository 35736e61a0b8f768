"""A convergence from `due` through `plan` to `apply`, and what it leaves in the vault."""

import hashlib
import json
import time

import pytest

from tests.helpers import CHECKOUT, edit, snapshot, spawn, write

CORE = "laptop/codex/profiles/core-profile.md"
NOTE = "laptop/codex/observations/staging-port.md"
LINE = "- Staging listens on port 5544. [[staging-port]]"


@pytest.fixture
def note(cli):
    cli("remember", "Staging port", "--text", "Staging listens on port 5544, behind the pooler.")


def is_due(cli, *flags):
    return cli.json("converge", "due", *flags)["due"]


def planned(cli, *flags):
    return [note["path"] for note in cli.json("converge", "plan", *flags)["notes"]]


def entry(root, path):
    return {"path": path, "based_on": hashlib.sha256((root / path).read_bytes()).hexdigest()}


def test_it_is_due_with_new_notes_and_an_occasion(cli, converge, monkeypatch):
    assert not is_due(cli, "--ending")
    cli("remember", "Staging port", "--text", "Staging listens on port 5544.")
    assert is_due(cli)
    assert "dil converge plan" in cli("context").out

    converge(core=LINE, archive=[])
    assert not is_due(cli, "--ending")

    cli("remember", "Another")
    assert "dil converge plan" not in cli("context").out
    occasions = [(), ("--tool-calls", 7), ("--tool-calls", 8), ("--ending",)]
    assert [is_due(cli, *flags) for flags in occasions] == [False, False, True, True]
    tomorrow = time.time() + 24 * 3600 + 60
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert is_due(cli)


def test_archiving_alone_counts_as_a_convergence(cli, note, converge):
    assert converge()["uncited"] == [NOTE]
    cli("remember", "Another")
    assert not is_due(cli)


def test_the_plan_groups_notes_by_topic_and_marks_near_duplicates(cli, root):
    for title, text, tags in [
        ("Migrate first", "Always run the migrations before a deploy.", "deploy"),
        ("Tea", "The user drinks oolong.", ""),
        ("Order of steps", "Run the migrations before every deploy!", ""),
        ("Announce", "Tell support beforehand.", "deploy"),
    ]:
        cli("remember", title, "--text", text, "--tags", tags)

    notes = cli.json("converge", "plan")["notes"]

    assert [(n["topic"], n["link"], n["near_duplicate_of"]) for n in notes] == [
        ("deploy", "[[migrate-first]]", None),
        ("deploy", "[[order-of-steps]]", notes[0]["path"]),
        ("deploy", "[[announce]]", None),
        ("general", "[[tea]]", None),
    ]
    assert notes[0]["digest"] == entry(root, notes[0]["path"])["based_on"]


def test_the_singular_and_the_plural_are_one_topic(cli):
    cli("remember", "Backups", "--text", "They run nightly.")
    cli("remember", "Backup check", "--text", "A snapshot restores cleanly.")

    assert [note["topic"] for note in cli.json("converge", "plan")["notes"]] == ["backups"] * 2


def test_a_draft_replaces_an_earlier_one_but_no_other_file(cli, home, note):
    write(home, "diary.md", "Precious.")
    for _ in range(2):
        cli("converge", "plan", "--draft", "draft.json")

    cli("converge", "plan", "--draft", "diary.md", code=3)

    assert (home / "diary.md").read_text() == "Precious."


def test_the_plan_keeps_to_its_budget_and_cuts_no_note(cli, root):
    write(root, "laptop/codex/general/a-huge.md", "word " * 5000)
    write(root, "laptop/codex/profiles/context/long.md", "line\n" * 2000)
    for number in range(30):
        write(root, f"laptop/codex/general/n{number}.md", f"Fact {number}. " * 20 + "End.")
    plan = ("converge", "plan", "--budget", 5000)

    packet = cli.json(*plan)

    assert max(len(cli(*plan).out), len(cli(*plan, "--json").out)) <= 5000
    assert 0 < len(packet["notes"]) == 31 - packet["left_out"]
    assert all(note["text"].endswith("End.") for note in packet["notes"])
    assert [profile["text"] for profile in packet["profiles"]] == [None]
    assert len(planned(cli, "--budget", 0)) == 31


def test_a_broken_or_conflicted_note_is_named_and_not_planned(cli, root, note):
    write(root, "laptop/codex/general/open.md", "---\ntitle: x\n")
    write(root, "laptop/codex/general/two.md", "ours")
    write(root, "laptop/codex/general/two.sync-conflict-20270105-091500-ABCDEFG.md", "theirs")
    assert planned(cli) == [NOTE]
    assert "open.md" in cli("converge", "plan").err


def test_the_draft_needs_only_the_text_and_a_dry_run_shows_the_diff(cli, root, home, note):
    cli("converge", "plan", "--draft", "draft.json")
    edit(home, "draft.json", '"text": ""', f'"text": "{LINE}"')
    before = snapshot(root)

    assert f"+{LINE}" in cli("converge", "apply", "--file", "draft.json", "--dry-run").out
    assert snapshot(root) == before
    cli("converge", "apply", "--file", "draft.json")
    assert planned(cli) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("laptop/codex/general/pin.md", "---\npinned: true\n---\nx"),
        ("laptop/codex/general/rule.md", "---\nmemoryType: rule\n---\nx"),
        ("laptop/codex/policies/x.md", "x"),
        ("laptop/codex/handoffs/DIL-1-handoff.md", "x"),
        ("laptop/codex/engineering-notebook/x.md", "x"),
        ("laptop/codex/archive/x.md", "x"),
        ("laptop/codex/profiles/context/x.md", "x"),
        ("laptop/codex/_meta/vault_index.md", "x"),
        ("_shared/lessons/x.md", "x"),
        ("desk/gemini/general/x.md", "x"),
    ],
)
def test_some_files_are_never_sources(cli, root, converge, path, text):
    write(root, path, text)
    assert planned(cli) == []
    assert converge(archive=[entry(root, path)], code=1)["error"]["code"] == "not-a-source"


@pytest.mark.parametrize(
    "path",
    [
        "laptop/codex/general/x.md",
        "laptop/codex/profiles/x.md",
        "laptop/codex/profiles/context/a/b.md",
        "laptop/codex/profiles/context/why?.md",
        "laptop/codex/profiles/context/Deploy.md",
        "laptop/codex/profiles/../../../_shared/profiles/core-profile.md",
    ],
)
def test_a_profile_goes_only_where_profiles_go(cli, root, home, note, path):
    write(root, "laptop/codex/profiles/context/deploy.md", "x")
    write(home, "p.json", json.dumps({"profiles": [{"path": path, "text": LINE}]}))
    error = cli.json("converge", "apply", "--file", "p.json", code=1)["error"]
    assert error["code"] == "not-a-profile"


@pytest.mark.parametrize("changed", [NOTE, CORE])
def test_a_file_that_changed_since_the_plan_stops_everything(cli, root, home, note, changed):
    cli("converge", "plan", "--draft", "draft.json")
    edit(home, "draft.json", '"text": ""', f'"text": "{LINE}"')
    write(root, changed, "Staging listens on port 5544, by hand.")
    before = snapshot(root)

    error = cli.json("converge", "apply", "--file", "draft.json", code=3)["error"]

    assert (error["code"], error["path"]) == ("stale-digest", changed)
    assert snapshot(root) == before


@pytest.mark.parametrize(
    "text",
    [
        "not json",
        "[]",
        "{}",
        '{"archives": []}',
        '{"archive": ["x.md"]}',
        '{"archive": [{"path": "../x.md", "based_on": "a"}]}',
        '{"archive": [{"path": "x.md", "based_on": "a"}, {"path": "./x.md", "based_on": "a"}]}',
        f'{{"profiles": [{{"path": "{CORE}", "text": " "}}]}}',
    ],
)
def test_a_malformed_proposal_is_bad_input(cli, home, text):
    assert cli.json("converge", "apply", "--file", write(home, "p", text), code=2)["error"][
        "remedy"
    ]


def test_a_credential_is_refused(note, converge):
    assert converge(core=f"{LINE} ghp_{'a1B2' * 9}", code=1)["error"]["code"] == "secret"


def test_nothing_is_deleted_and_links_and_recall_still_reach_it(cli, root, note, converge):
    converge(core=LINE)
    edit(root, CORE, "due:", "cssclasses: [wide]\ndue:")
    cli("remember", "Moved", "--text", "Staging listens on port 6000.")

    result = converge(
        core="- Staging listens on port 6000 (Updated 2027-01-02, was: 5544) [[moved]]"
    )

    assert LINE in (root / result["archived"][CORE]).read_text()
    assert "cssclasses: [wide]" in (root / CORE).read_text()
    archived = "laptop/codex/archive/observations/staging-port.md"
    assert (
        cli.json("show", NOTE)["path"] == cli.json("show", "[[staging-port]]")["path"] == archived
    )
    assert cli.json("show", "Core profile")["path"] == CORE
    assert cli.json("recall", "pooler")["results"] == []
    assert cli.json("recall", "pooler", "--all")["results"][0]["path"] == archived
    assert cli.json("doctor")["findings"] == []


def test_a_profile_outranks_the_note_that_it_came_from(cli, note, converge):
    converge(staging=LINE, archive=[])
    found = [hit["path"] for hit in cli.json("recall", "staging port")["results"]]
    assert found == ["laptop/codex/profiles/context/staging.md", NOTE]


def test_undo_reverses_a_convergence(cli, root, note, converge):
    def records():
        return {
            path: data
            for path, data in snapshot(root).items()
            if "/_meta/" not in path and "change_log" not in path
        }

    write(root, CORE, "- Be brief.\n")
    before = records()
    converge(core=f"- Be brief.\n{LINE}", staging=LINE)

    cli("undo")

    assert records() == before
    assert is_due(cli)


def test_shared_notes_need_approval_but_their_diff_does_not(cli, root, note, converge):
    cli("promote", NOTE)
    cli("task", "add", "Not a note")
    assert planned(cli, "--shared") == ["_shared/observations/staging-port.md"]

    assert converge("--shared", core=LINE, code=1)["error"]["code"] == "approval-needed"
    assert LINE in converge("--shared", "--dry-run", core=LINE)["diff"]
    converge("--shared", "--approved-by", "me", core=LINE)

    assert (root / "_shared/archive/observations/staging-port.md").exists()
    assert "approved by me" in (root / "_shared/handoffs/change_log.md").read_text()


def test_init_adopts_loose_notes_profiles_and_archive_in_place(cli, home, converge, monkeypatch):
    folder = home / "memory"
    write(folder, "staging-port.md", "Staging listens on port 5544.")
    write(folder, "profiles/core-profile.md", "- Be brief.\n")
    write(folder, "archive/staging-port.md", "An older note of that name.")
    before = snapshot(folder)
    cli("init", folder)
    monkeypatch.setenv("BASE_DIL", str(folder))

    assert before.items() <= snapshot(folder).items()
    assert planned(cli, "--shared") == ["staging-port.md"]
    result = converge("--shared", "--approved-by", "me", core=f"- Be brief.\n{LINE}")

    assert result["profiles"] == ["profiles/core-profile.md"]
    assert (folder / "archive/staging-port.md").read_text() == "An older note of that name."
    assert cli.json("show", "[[staging-port]]")["path"] == result["archived"]["staging-port.md"]
    assert "5544" in cli("context").out


def test_the_example_runs():
    out = spawn(script=CHECKOUT / "examples/convergence/run.sh").out
    assert "near-duplicate of" in out
    assert "Wrote 2 profile(s) and archived 7 note(s)." in out


def test_a_link_to_a_source_outlives_a_profile_of_its_name(root, cli, converge):
    write(root, "laptop/codex/decisions/deploy.md", "Deploy on Tuesdays, after lunch.")
    converge(deploy="- Deploy on Tuesdays. [[deploy]]")
    converge(deploy="- Deploy on Tuesdays. [[deploy]]\n- Wait for lunch. [[deploy]]")
    assert cli.json("show", "deploy")["path"] == "laptop/codex/archive/decisions/deploy.md"
