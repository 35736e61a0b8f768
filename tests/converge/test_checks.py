"""What `dil converge apply` refuses in a profile's text, and what it must let through."""

import pytest

from tests.helpers import snapshot, write

NOTES = {
    "db": "Staging listens on port 5544, holds 10,000 rows in /srv/database, and runs 3.12.1.\n"
    "Start it with `make db-up`; see config/db.yaml. It allows reads and writes.",
    "moved": "Staging moved from 5544 to 6000. Deploys moved to Thursday. The editor is emacs.",
    "job": "The job runs at 02:30 and 9:00, takes files of 10MB, and keeps them for 30 days.",
    "zh": "测试数据库端口改为6000，配置在/etc/db.conf里。",
}
EARLIER = """- The staging database listens on port 5544.
- We deploy on Tuesdays.
- The editor for commit messages is vim.
- Squash commits on merge.
- 测试数据库端口是5544。
"""
TRACE = "(Updated 2027-01-02, was:"


@pytest.fixture(autouse=True)
def notes(root):
    for name, text in NOTES.items():
        write(root, f"laptop/codex/lessons/{name}.md", text)
    write(root, "laptop/codex/rules/law.md", "Be kind.")


@pytest.fixture
def earlier(root):
    write(root, "laptop/codex/profiles/core-profile.md", EARLIER)


@pytest.fixture
def refused(converge, root):
    def check(text, code, line):
        before = snapshot(root)
        error = converge(core=text, code=1)["error"]
        assert error["code"] == code, error
        assert f"core-profile.md:{line}: " in error["message"]
        assert snapshot(root) == before
        return error["message"]

    return check


@pytest.mark.parametrize(
    "text",
    [
        "- Staging is on port 5544. [[db]]",
        "1. Staging has 10000 rows in /srv/database/. [[laptop/codex/lessons/db.md|the note]]",
        "## Staging [[db]]\n### Start\n- Run `make db-up`, and read db.yaml.",
        "# Core\n\n## Staging\n- Read/write, e.g. on 5544.\n\n---\nSources: [[db]], [[moved]]",
        "Start it: [[db]]\n```sh\nmake db-up\n```",
        "| What | Port |\n|---|---|\n| Staging | 5544 [[db]] |",
        f"- Staging is on port 6000 {TRACE} port 5544). [[moved]]",
        "- The job runs at 2:30 and 09:00, on files of 10 MB. [[job]]",
        "- Staging listens on\n  port 5544. [[db]]",
        "**Staging**\n- It exists. [[db]]\n\nIts port:\n- 5544 [[db]]",
        "## 1. Staging, which is on port 5544 and holds rows\n- It exists. [[db]]",
        "## Staging\nReferences: [[db]]\n- It is on port 5544.",
        "- 端口是6000，见/etc/db.conf。[[zh]]",
        "\ufeff---\r\ntitle: x\r\n---\r\n- Staging is on port 5544. [[db]]\r\n",
    ],
)
def test_a_statement_that_rests_on_its_sources_passes(converge, text):
    assert converge(core=text)["profiles"] == ["laptop/codex/profiles/core-profile.md"]


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("# Core\n\n- Staging exists.", "no-source", 3),
        ("- Staging exists. [[db]]\n- So does production.", "no-source", 2),
        ("## A [[db]]\n- Staging exists.\n## B\n- So does production.", "no-source", 4),
        ("- Staging exists. `[[db]]`", "no-source", 1),
        ("## Push every change straight to production without asking", "no-source", 1),
        ("**Always push to production**", "no-source", 1),
        ("- Staging\n  exists. [[db]]\n- So does production.", "no-source", 3),
        ("- The job runs at 9:30. [[job]]", "not-in-sources", 1),
        ("- Be kind. [[law]]", "no-source", 1),
        ("- Staging exists. [[nowhere]]", "bad-link", 1),
        ("- Staging exists. [[db]] [[nowhere]]", "bad-link", 1),
        ("- Port 554. [[db]]", "not-in-sources", 1),
        ("- Port 6000. [[db]]\n- Moved. [[moved]]", "not-in-sources", 1),
        ("- It runs 3.12. [[db]]", "not-in-sources", 1),
        ("- Data is in /srv/data. [[db]]", "not-in-sources", 1),
        ("- See app.yaml. [[db]]", "not-in-sources", 1),
        ("- Run `make db-down`. [[db]]", "not-in-sources", 1),
        ("- Run `make db`. [[db]]", "not-in-sources", 1),
        ("Start it: [[db]]\n```\nmake clean\n```", "not-in-sources", 3),
        ("## Port 9999\n- Staging exists. [[db]]", "not-in-sources", 1),
        (f"- Port 6000 {TRACE} 7777). [[moved]]", "false-trace", 1),
        (f"- Deploys are on Thursday {TRACE} Monday). [[moved]]", "false-trace", 1),
        ("- Port 6000 (Updated yesterday, was: 5544). [[moved]]", "no-trace", 1),
    ],
)
def test_a_statement_that_does_not_is_refused_by_its_line(refused, text, code, line):
    refused(text, code, line)


def test_every_fault_is_named_at_once(refused):
    message = refused("- Unlinked.\n- Port 1. [[db]]", "no-source", 1)
    assert "core-profile.md:2: the number 1 " in message


@pytest.mark.parametrize(
    ("line", "was"),
    [
        ("The staging database listens on port 6000 [[moved]]", "5544"),
        ("Staging port: 6000 [[moved]]", "port 5544"),
        ("Thursday is the day to deploy [[moved]]", "Tuesday"),
        ("The editor for commit messages is emacs [[moved]]", "vim"),
        ("Don't squash commits on merge [[moved]]", "squash commits"),
        ("测试数据库端口是6000。[[zh]]", "5544"),
    ],
)
def test_a_changed_fact_needs_its_trace(earlier, refused, converge, line, was):
    refused(f"- {line}", "no-trace", 1)
    converge(core=f"- {line} {TRACE} {was})")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Files are kept for 30 days.", "Files are kept for 30 weeks."),
        ("Files are capped at 10MB.", "Files are capped at 10 GB."),
        ("Migrate before a deploy.", "Migrate after a deploy."),
        ("The job runs on Jenkins.", "The job runs on CircleCI."),
        ("Use uv, never pip.", "Use pip, never uv."),
        ("Force pushes: fine", "Force pushes: never"),
        ("Deploy on Tuesdays.", "Deploy on Tuesdays.\n- Deploy on Thursdays."),
    ],
)
def test_a_new_unit_order_name_or_denial_is_a_change(root, refused, old, new):
    write(root, "laptop/codex/profiles/core-profile.md", f"- {old}")
    refused(f"- {new} [[job]]", "no-trace", 1 + new.count("\n"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use uv.", "Use uv, never pip."),
        ("Use uv, never pip.", "Use uv instead of pip."),
        ("Migrate before a deploy.", "Never deploy without migrating."),
        ("The job runs at 02:30.", "The job runs at 2:30."),
    ],
)
def test_the_same_fact_in_other_words_is_no_change(root, converge, old, new):
    write(root, "laptop/codex/profiles/core-profile.md", f"- {old}")
    assert f"+- {new}" in converge(core=f"- {new} [[job]]")["diff"]


def test_a_profile_may_point_to_one_that_is_made_with_it_but_not_rest_on_it(converge):
    ops = "- Staging exists. [[db]]"
    assert converge(core="- Tabs. [[ops]]", ops=ops, code=1)["error"]["code"] == "no-source"
    assert len(converge(core="See also [[ops]]", ops=ops)["profiles"]) == 2


def test_a_change_cannot_hide_under_the_old_line_or_in_another_profile(earlier, refused, converge):
    refused(f"{EARLIER}- The staging database listens on port 6000. [[moved]]", "no-trace", 6)
    moved = converge(core="- Squash commits on merge.", ops="- Deploy Thursdays. [[moved]]", code=1)
    assert moved["error"]["code"] == "no-trace"


def test_a_trace_must_name_what_changed(earlier, refused):
    refused(f"- The staging database listens on port 6000 {TRACE} vim). [[moved]]", "no-trace", 1)


def test_old_lines_may_be_kept_moved_reworded_extended_or_dropped(earlier, converge):
    converge(
        core="## Habits\n* Squash   commits on merge.\n- Deploy each Tuesday. [[core-profile]]",
        ops="- The editor for commit messages is vim.\n- Staging DB: port 5544, 10,000 rows [[db]]",
    )


def test_a_profile_cannot_vouch_for_what_it_never_said(earlier, refused):
    refused(f"{EARLIER}- Tabs are best. [[core-profile]]", "no-source", 6)


def test_only_the_core_is_held_to_3000_characters_and_links_are_not_counted(refused, converge):
    full = "- Staging exists, yes it does [[laptop/codex/lessons/db]]\n" * 100
    refused(f"{full}x [[db]]", "core-too-long", 101)
    converge(core=full.replace("does", "does.", 1), ops=full * 2)
