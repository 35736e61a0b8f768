import pytest

from tests.promises.stocked import stock


@pytest.fixture
def stocked(cli, root):
    """The vault's folder, with notes, tasks, a claim, a trashed note and a proposal."""
    stock(root)
    return root
