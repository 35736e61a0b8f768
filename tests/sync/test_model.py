import pytest

from tests.sync import model
from tests.sync.engines import ENGINES


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("engine", ENGINES)
def test_three_machines_end_with_the_same_bytes_and_lose_nothing(tmp_path, engine, seed):
    world = model.run(tmp_path, engine, seed, operations=80)

    assert world.tasks
    assert world.notes
    assert world.execution_notes
