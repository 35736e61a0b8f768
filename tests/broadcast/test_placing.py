"""Which section a broadcast replaces, and that it touches nothing else."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dil.errors import BadInput, Refused
from dil.hosts.texts import END, START
from dil.memory.broadcast.message import Message, checked
from dil.memory.broadcast.placing import place

NEW = "## Fresh\nnew"


def sent(text, key="", content=NEW, **options):
    return place(text, checked(Message(content, key, **options))).text


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("## Keyboard shortcuts\nCtrl-K\n", "API key path"),
        ("# Project API\nintro\n\n## Build\nmake\n", "API key path"),
        ("# API key path\nintro\n", "API key path"),
        ("### API key path\nold\n", "API key path"),
        ("```\n## API key path\n```\n", "API key path"),
        ("---\n## API key path\ntitle: x\n---\n", "API key path"),
        ("<!-- For example:\n## API key path\n-->\n", "API key path"),
        ("## C++\nold\n", "C"),
        ("## Python 3.1\nold\n", "Python 1.3"),
        ("## 🔥\nold\n", "🚀"),
        ("## काम\nold\n", "कीम"),
    ],
)
def test_a_heading_that_only_resembles_the_key_is_left_alone(text, key):
    assert sent(text, key) == f"{text}\n{NEW}\n"


@pytest.mark.parametrize(
    ("heading", "key"),
    [
        ("🔑 **API Key** `path`:", "api key path"),
        ("[API key](https://example.com/a) ##", "## API key"),
        ("Path of the API key", "API key path"),
        ("api_key", "API key"),
        ("生产数据库配置", "数据库"),
        ("本番API設定について", "api 設定"),
        ("Cafe\u0301", "CAFÉ"),
    ],
)
def test_a_heading_matches_whatever_its_case_and_decoration(heading, key):
    assert sent(f"## {heading}\nold\n", key) == f"{NEW}\n"


def test_the_own_heading_comes_before_an_equal_key_and_that_before_its_words():
    assert sent("## Deploy\na\n## fresh\nb\n", "Deploy") == f"## Deploy\na\n{NEW}\n"
    assert sent("## Deploy day\na\n## Deploy\nb\n", "Deploy") == f"## Deploy day\na\n{NEW}\n"


def test_a_second_run_makes_no_duplicate_when_the_key_is_not_in_the_heading():
    once = sent("# Memory\n", "something else")
    assert sent(once, "something else") == once


def test_several_candidates_are_listed():
    with pytest.raises(Refused, match=r"'Deploy day' \(line 1\), 'Deploy steps' \(line 3\)"):
        sent("## Deploy day\na\n## Deploy steps\nb\n", "deploy")


def test_match_any_needs_only_one_word():
    assert sent("## Key rotation\nold\n", "API key path", match_any=True) == f"{NEW}\n"


def test_a_section_runs_to_the_next_heading_of_its_level_or_higher():
    text = "## Fresh\nold\n### Part\n```\n# comment\n```\n\n\n# Next\nkept"
    assert sent(text) == f"{NEW}\n\n\n# Next\nkept"


def test_the_block_that_install_wrote_below_a_section_stays_whole():
    block = f"\n{START}\n## DIL\nRead the vault first.\n{END}\n"
    assert sent(f"## Fresh\nold\n{block}") == f"{NEW}\n{block}"


@pytest.mark.parametrize(
    "text",
    [
        "```\nnever closed\n",
        "## Fresh\n```\nnever closed\n## Other\nprecious\n",
        "## Fresh\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n",
    ],
)
def test_a_file_whose_sections_cannot_be_told_apart_is_refused(text):
    with pytest.raises(Refused):
        sent(text)


@pytest.mark.parametrize(
    "content", ["", "text", "# A", "### A", "##A", "## ", "## A\n## B", "## A\n# B", "## A\n```\nx"]
)
def test_content_must_be_one_whole_section(content):
    with pytest.raises(BadInput):
        sent("", content=content)


def test_line_breaks_that_the_shell_left_as_backslash_n_are_refused():
    with pytest.raises(BadInput, match="in place of line breaks"):
        sent("## Fresh\nold\n", "Fresh", r"## Fresh\nnew")
    assert sent("", content="## Fresh\nC:\\new") == "## Fresh\nC:\\new\n"


BLOCKS = st.sampled_from(
    [
        "text",
        "",
        "  ",
        "- item",
        "### Part",
        "```\n## Fresh\n```",
        "~~~~\n# x\n~~~~",
        "日本語 é",
        "***",
    ]
)
BODIES = st.lists(BLOCKS, max_size=4).map(lambda blocks: "".join(f"{b}\n" for b in blocks))
HEADINGS = st.sampled_from(["# Fresh\n", "## Other\n", "## Keyboard\n", "# Project API\n"])
SECTIONS = st.lists(st.tuples(HEADINGS, BODIES).map("".join), max_size=3).map("".join)


@given(
    start=st.sampled_from(["", "\ufeff", "---\ntitle: x\n---\n", "intro\n"]),
    before=SECTIONS,
    heading=st.sampled_from([None, "## Fresh\n", "## **FRESH**\n", "## My API key\n"]),
    bodies=st.tuples(BODIES, BODIES),
    after=SECTIONS,
    newline=st.sampled_from(["\n", "\r\n"]),
    is_ended=st.booleans(),
)
def test_a_broadcast_changes_only_its_section_and_a_repeat_changes_nothing(
    start, before, heading, bodies, after, newline, is_ended
):
    section, content = heading + bodies[0] if heading else "", f"## Fresh\n{bodies[1]}"
    before, section, after = (p.replace("\n", newline) for p in (start + before, section, after))
    after = after if is_ended else after.rstrip()
    text = before + section + after

    once = sent(text, "API key", content)

    assert sent(once, "API key", content) == once
    before, after = (before, after) if heading else (text, "")
    assert once.startswith(before)
    assert once.endswith(after)
    middle = once[len(before) : len(once) - len(after)]
    assert middle.replace("\r\n", "\n").strip() == content.strip()
