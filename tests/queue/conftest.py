import pytest


@pytest.fixture
def task(cli):
    """An open task of the domain's default owner."""
    return cli.json("task", "add", "Replace the router")["id"]


@pytest.fixture
def fields(cli):
    """A record's header, as it is on disk now."""
    return lambda ref: cli.json("show", ref)["fields"]
