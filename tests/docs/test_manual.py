"""The manual stays true: its commands run, its transcripts match and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

import dil
from dil import process
from dil.cli.catalog import COMMANDS
from dil.cli.parser import parser_for
from tests.docs import reference
from tests.helpers import CHECKOUT, SCRIPTS, write

PAGES = [
    str(page.relative_to(CHECKOUT))
    for pattern in ("*.md", "docs/*.md", "runbooks/*.md", "skills/*/*.md", "examples/*/README.md")
    for page in sorted(CHECKOUT.glob(pattern))
]
RENEW = "UPDATE_DOCS=1 scripts/test tests/docs"
FOR_A_NEWCOMER = ["README.md", "docs/several-agents.md"]
FOR_A_VAULTS_USER = [
    "READ_THIS_DIL_FIRST.md",
    *(f"docs/{name}.md" for name in ("importing", "board", "queue", "recall")),
    *(f"docs/{name}-registry-contract.md" for name in ("agent", "machine")),
]


def text_of(page):
    return (CHECKOUT / page).read_text("utf-8")


def blocks(page, *languages):
    found = re.findall(r"(?ms)^ *```(\w*)\n(.*?)^ *```$", text_of(page))
    return [(language, block) for language, block in found if language in languages]


def bash(script):
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return subprocess.run(["bash", "-ec", script], stdin=subprocess.DEVNULL, timeout=200, **output)


def shape_of(transcript):
    """A line that is only … stands for any lines, and … within a line for any words."""
    lines = transcript.splitlines(keepends=True)
    return "".join("(.*\n)*" if s == "…\n" else re.escape(s).replace("…", ".*") for s in lines)


@pytest.fixture
def newcomer(home, monkeypatch):
    """A home with no vault, and with what the pages take a reader to have."""
    write(home, "notes/Router.md", "It is in the hall.")
    write(home, ".claude/CLAUDE.md", "## Style\nUse tabs.\n")
    shutil.copytree(CHECKOUT / "tests/importers/garden-shop", home / "src/shop")
    (home / "scripts").symlink_to(SCRIPTS)
    monkeypatch.setenv("PATH", f"{SCRIPTS}/bin{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("BROWSER", "true")


@pytest.mark.parametrize("page", FOR_A_NEWCOMER + FOR_A_VAULTS_USER)
def test_a_reader_can_follow_the_page_from_top_to_bottom(newcomer, page, monkeypatch):
    if page in FOR_A_VAULTS_USER:
        dil.init()
        monkeypatch.setenv("ASSISTANT_ID", "codex")
    for language, block in blocks(page, "sh", "console"):
        if language == "sh":
            # That one is running already.
            ran = bash(block.replace("scripts/test\n", ""))
            assert ran.returncode == 0, ran.stdout
            continue
        for command, transcript in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
            ran = bash(command)
            assert re.fullmatch(shape_of(transcript), ran.stdout), f"{command}\n{ran.stdout}"
            assert bool(ran.returncode) == transcript.startswith("error:"), ran.stdout


def test_the_python_examples_run(home):
    exec("\n".join(block for _, block in blocks("docs/python-api.md", "python")), {})

    assert (home / "ledger/laptop/nightly-job/decisions/deploy-day.md").exists()


def test_the_architecture_names_files_that_exist():
    paths = re.findall(r"`((?:dil|scripts)/[\w./]+)`", text_of("docs/architecture.md"))

    assert paths
    assert [path for path in paths if not (CHECKOUT / path).exists()] == []


@pytest.mark.parametrize("page", PAGES)
def test_every_command_on_a_page_is_one_that_dil_takes(page, monkeypatch):
    monkeypatch.setattr(process, "read_file", str)
    for _, block in blocks(page, "sh", "bash", "console"):
        for line in re.findall(r"(?m)^ *(?:\$ )?dil (.*)", block.replace("\\\n", "")):
            words = shlex.split(re.sub(r" (\||>|<|&&|#)[ </].*", "", line))
            names = [name for name in (" ".join(words[:2]), *words[:1]) if name in COMMANDS]
            assert names or not words or words[0] in ("#", "--help", "--version"), line
            if names and "--help" not in words:
                parser_for(names[0]).parse_args(words[names[0].count(" ") + 1 :])


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text_of(page))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)

    assert [t for t in targets if not (CHECKOUT / page).parent.joinpath(t).exists()] == []


def test_the_readme_lists_every_page():
    pages = [page for page in PAGES if page.startswith(("docs/", "runbooks/"))]

    assert [page for page in pages if f"({page})" not in text_of("README.md")] == []


@pytest.mark.parametrize(
    ("page", "make"),
    [("docs/commands.md", reference.commands), ("docs/python-api.md", reference.python_api)],
)
def test_what_is_made_from_the_code_is_current(page, make):
    current = "".join(text_of(page).partition(f"{RENEW} -->\n")[:2]) + f"\n{make()}"
    if os.environ.get("UPDATE_DOCS"):
        write(CHECKOUT, page, current)

    assert text_of(page) == current, f"{page} is stale. Run: {RENEW}"
