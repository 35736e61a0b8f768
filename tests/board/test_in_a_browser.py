import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.helpers import ACTIVE, edit, write

CARDS = ".card .title"


@pytest.fixture
def day(cli, root):
    """A day's work by two agents."""
    cli("task", "add", "Take cards", "--project", "shop", "--priority", "critical")
    cli("task", "add", "Send receipts", "--blocked-by", "DIL-1100", "--summary", "By **R&D** mail")
    cli("task", "add", "Fix login", "--domain", "work", "--id", "ACME-12", "--owner", "gemini")
    cli("task", "add", "Move images", "--project", "shop", "--parent", "DIL-1100")
    cli("task", "add", "Test a restore")
    cli("task", "add", "Set up backups")
    cli("task", "set", "DIL-1101", "--status", "blocked", "--reason", "no mail server")
    cli("task", "handoff", "DIL-1102", "--to", "server/gemini")
    until = cli.json("task", "claim", "DIL-1103")["claimed_until"]
    edit(root, f"{ACTIVE}/DIL-1103.md", until, "2020-01-01T00:00:00Z")
    cli("task", "done", "DIL-1104", "--assistant", "gemini")
    cli("remember", "Deploy day", "--text", "Tuesdays.")


def test_the_board_shows_the_day_at_a_glance(day, root, look):
    write(root, "_shared/plan.md", "# Plan\n\nA\n\n## Unresolved conflict\n\nBoth changed it:\n")
    write(root, "_shared/plan.sync-conflict-20270105-091500-ABCDEFG.md", "# Plan\n\nB\n")

    page = look()

    urgent, blocked, expired, handoffs, conflicts = page.texts(".need")
    assert urgent == "Urgent 1 DIL-1100 Take cards critical priority"
    assert blocked == "Blocked 1 DIL-1101 Send receipts no mail server"
    assert expired.endswith("Test a restore laptop/codex, ran out 2020-01-01")
    assert handoffs.endswith("DIL-1102 Move images laptop/codex → server/gemini")
    assert conflicts.startswith("Unresolved conflicts 2 _shared/plan.md")
    assert page.texts(".column h3") == [
        "To do 2",
        "Assigned 0",
        "In progress 2",
        "Blocked 1",
        "Done 1",
    ]
    assert any("gemini finished DIL-1104 Set up backups" in row for row in page.texts("#lately li"))
    assert "laptop / codex 1 note" in page.texts("#memory summary")
    assert page.complaints() == []


def test_search_and_filters_narrow_the_columns(day, look):
    page = look()

    page.press(*"/r&d")
    assert page.texts(CARDS) == ["Send receipts"]
    assert page.texts("#matches") == ["1 of 6"]

    for name, value, titles in [
        ("project", "shop", ["Take cards", "Move images"]),
        ("domain", "work", ["Fix login"]),
        ("owner", "codex", ["Test a restore"]),
    ]:
        page = look()
        page.choose(name, value)
        assert page.texts(CARDS) == titles


def test_a_task_opens_by_keyboard_with_its_body_dependencies_and_history(day, look):
    page = look()

    page.press("/", "ArrowDown", "ArrowRight", "ArrowRight", "Enter")
    page.wait_for_task("DIL-1101")

    assert page.texts("dialog[open] #detail-title") == ["Send receipts"]
    assert page.texts("dialog .body strong") == ["R&D"]
    assert page.texts("dialog .relatives") == ["DIL-1100 Take cards todo"]
    assert "codex blocked it status: todo → blocked" in page.texts("dialog .changes li")[0]
    page.click("dialog .relatives a")
    page.wait_for_task("DIL-1100")
    assert page.texts("dialog article > h3")[:2] == ["Subtasks", "Holds up"]
    page.press("Escape")
    page.wait_until("!location.hash")
    assert page.texts("dialog[open]") == []
    assert "Send receipts" in page.run("document.activeElement.innerText")
    page.press("Enter")
    page.wait_for_task("DIL-1101")


def test_the_chart_counts_a_task_in_the_weeks_that_it_opened_and_closed(cli, root, look):
    cli("task", "add", "Old")
    created = cli.json("show", "DIL-1100")["fields"]["created_at"]
    earlier = datetime.now(UTC) - timedelta(weeks=2)
    edit(root, f"{ACTIVE}/DIL-1100.md", f"created_at: {created}", f"created_at: {earlier:%F}")
    cli("task", "done", "DIL-1100")

    labels = look().run("[...document.querySelectorAll('#weeks [role]')].map((e) => e.ariaLabel)")

    counts = [re.findall(r"(\d+) opened, (\d+) closed", label)[0] for label in labels]
    assert counts[-3:] == [("1", "0"), ("0", "0"), ("0", "1")]


def test_vault_text_stays_text(cli, root, look):
    title = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'> $data"
    body = (
        f"{title}\n\n<iframe src='frame.html'></iframe><style>* {{ display: none }}</style>\n\n"
        "![picture](https://example.invalid/a.png) [one](javascript:window.ran=1)"
        " [two](JaVa&#115;cript:window.ran=1) <javascript:window.ran=1> [three](data:text/html,x)"
    )
    cli("task", "add", title, "--summary", body, "--project", "<b>p</b>", "--owner", "<i>o</i>")
    cli("task", "set", "DIL-1100", "--status", "blocked", "--reason", title)
    cli("remember", title)
    registry = json.loads((root / "_shared/_meta/domain_registry.json").read_text())
    system = {"prefixes": ["DIL"], "browse_url_template": "javascript:window.ran=1//{ticket_id}"}
    registry["domains"]["personal"]["ticket_systems"] = [system]
    write(root, "_shared/_meta/domain_registry.json", json.dumps(registry))

    page = look()
    page.click(".card")
    page.wait_for_task("DIL-1100")

    assert page.texts("#detail-title") == [title]
    assert title in page.texts(".body")[0]
    assert page.run("window.ran") is None
    assert page.texts("body :is(img, iframe, style, i)") == []
    outward = page.run("[...document.querySelectorAll('a:not([href^=\"#\"])')].map((a) => a.href)")
    assert outward == ["https://example.invalid/a.png"]
    assert [url.rpartition("/")[2] for url in page.requests()] == ["board.html"]
    assert page.complaints() == []


def test_it_fits_a_phone_and_follows_the_system_into_the_dark(day, cli, look):
    cli("task", "add", "x" * 300, "--priority", "critical")
    background = "getComputedStyle(document.body).backgroundColor"
    light = look().run(background)

    page = look(width=360, scheme="dark")

    assert page.run("document.documentElement.scrollWidth") <= 360
    assert page.run("document.getElementById('owner').offsetWidth") > 80
    assert page.run(background) != light
    page.click("#theme")
    assert page.run(background) == light


def test_a_long_column_is_drawn_in_parts_and_searched_whole(cli, root, look):
    cli("task", "add", "Chore 1100")
    text = (root / ACTIVE / "DIL-1100.md").read_text()
    for number in range(1101, 1160):
        write(root, f"{ACTIVE}/DIL-{number}.md", text.replace("1100", str(number)))

    page = look()
    assert (len(page.texts(CARDS)), page.texts(".column .more")) == (25, ["35 more"])
    page.click(".column .more")
    assert len(page.texts(CARDS)) == 60

    page = look()
    page.press(*"/1159")
    assert page.texts(CARDS) == ["Chore 1159"]


def test_a_new_vault_has_a_calm_board(look):
    page = look()

    assert page.texts("#needs") == ["Nothing needs you."]
    assert page.complaints() == []
