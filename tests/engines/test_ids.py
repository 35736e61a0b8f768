import shutil

import pytest

import dil
from dil.tasks import counter
from dil.tasks.rebuild import rebuild_index
from dil.vault import layout, numbering
from tests.engines.story import add, machine, text
from tests.helpers import ACTIVE, edit, snapshot, write


def number(task_id):
    return int(task_id.partition("-")[2])


def next_id(vault):
    return counter.read(text(vault, layout.TASK_COUNTER))["DIL"]


def record(root, name, *lines):
    write(root, f"{name}/{layout.TASK_NUMBERS}", "".join(f"- {line}\r\n" for line in lines))


def test_the_maker_numbers_in_sequence_and_others_from_blocks(vault, root):
    desk = machine(root, "desk")

    ids = [add(desk, "a"), add(vault, "b"), add(desk, "c"), add(vault, "d")]

    assert ids[1::2] == ["DIL-1100", "DIL-1101"]
    assert number(ids[0]) > 100_000
    assert number(ids[2]) == number(ids[0]) + 1 == next_id(vault) - 1
    assert dil.validate(vault).findings == []


def test_machines_that_join_offline_pick_different_blocks(vault, root, tmp_path):
    names = ["desk", "nas", "pi", "phone"]
    copies = [machine(shutil.copytree(root, tmp_path / name), name) for name in names]

    assert len({number(add(copy, "a")) // 1000 for copy in copies}) == len(names)


def test_with_no_record_of_a_home_the_first_to_allocate_is_home(vault, root):
    add(vault, "a")
    shutil.rmtree(root / "laptop")

    assert add(machine(root, "tower"), "b") == "DIL-1101"
    assert number(add(vault, "c")) > 100_000


def test_of_two_homes_the_lower_name_keeps_it(vault, root):
    record(root, "desk", "home: yes")

    assert number(add(vault, "a")) > 100_000
    assert add(machine(root, "desk"), "b") == "DIL-1100"


def test_of_two_machines_with_one_block_the_higher_name_moves_on(vault, root):
    for name in ("desk", "nas"):
        record(root, name, "block: 500000 to 500999")

    assert number(add(machine(root, "nas"), "a")) // 1000 != 500
    assert add(machine(root, "desk"), "b") == "DIL-500000"


@pytest.mark.parametrize(("name", "last"), [("desk", 500_999), ("laptop", 99_999)])
def test_a_full_range_is_followed_by_a_new_block(vault, root, name, last):
    record(root, "desk", "block: 500000 to 500999")
    write(root, f"{ACTIVE}/DIL-{last}.md", "")

    made = number(add(machine(root, name), "a"))

    assert made in numbering.BLOCKS
    assert made != 500_000
    assert made in numbering.parse(text(vault, f"{name}/{layout.TASK_NUMBERS}")).blocks


def test_a_deleted_task_of_a_block_keeps_its_id(vault, root):
    desk = machine(root, "desk")
    first = add(desk, "a")
    (root / ACTIVE / f"{first}.md").unlink()
    rebuild_index(desk)

    assert number(add(desk, "b")) == number(first) + 1


@pytest.mark.parametrize("lost", ["1290", "1291", "1300", "2000", "10000", "01290"])
@pytest.mark.parametrize(
    ("path", "row"),
    [
        (layout.TASK_INDEX, "| DIL-{} | personal | todo |\n"),
        (layout.TASK_LOG, "| 2026-01-05T09:00:00Z | codex | unknown | DIL-{} | create | a | b |\n"),
    ],
)
def test_a_lost_task_above_every_file_keeps_its_id(vault, root, path, row, lost):
    add(vault, "a")
    write(root, f"{ACTIVE}/DIL-1289.md", "")
    write(root, path, text(vault, path) + row.format(lost) + row.format(999))

    assert number(add(vault, "b")) == int(lost) + 1


def test_rebuilding_restores_the_index_and_the_counter(vault, root):
    for title in "abc":
        add(vault, title)
    before = snapshot(root)
    edit(root, layout.TASK_INDEX, "| DIL-1101 |", "| DIL-9999 |")
    edit(root, layout.TASK_COUNTER, "1103", "soon")

    rebuilt = rebuild_index(vault)

    assert (rebuilt.tasks, rebuilt.next_ids) == (3, {"DIL": 1103})
    assert snapshot(root) == before


def test_rebuilding_keeps_the_row_of_a_broken_file_and_the_text_around(vault, root):
    add(vault, "a")
    index = text(vault, layout.TASK_INDEX).replace("\n", "\r\n") + "\r\nAsk first.\r\n"
    write(root, layout.TASK_INDEX, index)
    write(root, f"{ACTIVE}/DIL-1100.md", b"\xff")

    [problem] = rebuild_index(vault).problems

    assert problem.code == "not-utf8"
    assert (root / layout.TASK_INDEX).read_bytes() == index.encode()


def test_rebuilding_frees_no_id_that_only_the_index_shows(vault, root):
    add(vault, "a")
    (root / ACTIVE / "DIL-1100.md").unlink()
    edit(root, layout.TASK_LOG, "| create |", "| note |")

    rebuild_index(vault)

    assert dil.validate(vault).ok
    assert add(vault, "b") == "DIL-1101"
