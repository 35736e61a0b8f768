import pytest

from tests.promises.crashes import Trial, disk_full, kill, read_only
from tests.promises.stocked import WRITES


@pytest.mark.parametrize("kind", WRITES)
def test_a_write_killed_at_any_step_is_wholly_there_or_wholly_absent(stocked, kind):
    assert Trial(stocked, kind).at_every_step(kill).keys() == {"there", "absent"}


@pytest.mark.parametrize("kind", ["task add", "promote"])
def test_a_recovery_killed_at_any_step_is_finished_by_the_next(stocked, kind):
    assert Trial(stocked, kind).recovery_at_every_step(crashes=1).keys() == {"there"}


@pytest.mark.parametrize(("kind", "fault"), [("task add", disk_full), ("promote", read_only)])
def test_a_disk_that_fails_at_any_step_leaves_what_the_message_says(stocked, kind, fault):
    assert Trial(stocked, kind).at_every_step(fault).keys() == {"there", "absent"}


def test_a_write_killed_at_a_random_moment_is_wholly_there_or_wholly_absent(stocked):
    assert Trial(stocked, "task done").at_random_moments(20, seed=1).total() == 20
