import pytest

from tests.board.browser import Browser


@pytest.fixture(scope="module")
def browsers():
    """Chromium takes seconds to start, so the tests of a module share one."""
    started = []
    yield started
    for browser in started:
        browser.close()


@pytest.fixture
def look(cli, program, browsers, tmp_path, tmp_path_factory):
    """Write the board, and open it."""
    if not browsers:
        browsers.append(Browser(program("chromium"), tmp_path_factory.mktemp("profile")))

    def look(**screen):
        cli("board", "-o", tmp_path / "board.html")
        browsers[0].open(tmp_path / "board.html", **screen)
        return browsers[0]

    return look
