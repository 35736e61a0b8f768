from datetime import date, timedelta

import pytest

import dil
from dil.tasks.reminders import recurring
from tests.helpers import edit, snapshot, write


def day(offset):
    return str(date.today() + timedelta(offset))


def test_each_task_goes_to_the_first_place_that_fits(cli, vault, root):
    def add(title, **fields):
        return dil.add_task(vault, dil.NewTask(title, **fields))

    add("Late", due=day(-2))
    add("Near", due=day(10))
    add("Soon", due=day(5), effort_type="low")
    add("Stuck", status="blocked")
    idle = add("Idle", status="in_progress").path
    add("x" * 81, status="assigned", priority="critical")
    add("Over", status="done", due=day(0))
    add("Outage", domain="work", task_id="OPS-1", priority="critical")
    edit(root, idle, f"updated: {dil.show(vault, idle).fields['updated']}", f"updated: {day(-9)}")
    before = snapshot(root)

    assert (
        cli("brief").out.partition("\n\n")[2]
        == f"""\
### URGENT (3 items)
- [ ] **DIL-1100** (normal) — Late [general] — **OVERDUE by 2 day(s)**
- [ ] **DIL-1101** (normal) — Near [general] — **due in 10 day(s) (medium effort, 14d lead)**
- [ ] **OPS-1** (critical) — Outage [general] — **critical priority**

### Personal (3 active, 1 stale)

#### Blocked / Waiting
- [ ] **DIL-1103** (normal) — Stuck [general]

#### Due Soon / Overdue
- [ ] **DIL-1102** (normal) — Soon [general] — due in 5 day(s)

#### In Progress
- [ ] **DIL-1105** (critical) — {"x" * 77}... [general]

#### Stale (no update in 7+ days)
- [ ] **DIL-1104** (normal) — Idle [general] — last updated 9 day(s) ago

### Summary
Urgent: 3 (0 carried) | Lead times: low=3d med=14d high=30d

---
"""
    )
    assert snapshot(root) == before


def test_unticked_lines_are_carried_once_and_finished_tasks_are_not(cli, root):
    cli("task", "add", "Finish me", "--due", day(0))
    cli("brief", "--save")
    edit(
        root,
        "_shared/reminders.md",
        "\n### Summary",
        "- [ ] bill DIL-1100\n- [x] paid\n\n### Summary",
    )
    cli("task", "done", "DIL-1100")
    cli("brief", "--save")

    assert cli.json("brief", "--save")["urgent"] == ["bill DIL-1100 *(carried)*"]
    saved = (root / "_shared/reminders.md").read_text()
    assert saved.index("*(carried)*") < saved.index("Finish me")


@pytest.mark.parametrize(
    ("row", "days_left"),
    [
        ("| Set a reminder | 01-05 | soon | 2026 | |", 8),
        ("| Renew | 01-20 | 14 | 2026 | |", None),
        ("| Renew | 12-20 | 14 | 2025 | |", -8),
        ("| Renew | 12-30 | 14 | 2026 | |", None),
        ("| Leap | 02-29 | 90 | 2026 | |", 62),
    ],
)
def test_a_recurring_reminder_counts_calendar_days_across_new_year(row, days_left):
    table = f"| reminder | trigger_date | lead_days | last_completed | notes |\n|---|---|\n{row}"
    [found] = recurring(table, date(2026, 12, 28))
    assert found.days_left == days_left


def test_reminders_are_urgent_and_an_unreadable_one_is_named(cli, root):
    rows = f"| Renew | {day(0)[5:]} | 14 | 2001 | registrar |\n| Tax | 31-01 | 14 | | |\n"
    write(root, "_shared/recurring_reminders.md", rows)

    ran = cli("brief")

    assert "- [ ] **RECURRING** — Renew — **DUE TODAY** [registrar]" in ran.out
    assert "recurring_reminders.md:2" in ran.err and "MM-DD" in ran.err
