import re

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dil.errors import BadInput
from dil.markdown import frontmatter, sections, tables
from dil.markdown.scalars import Verbatim, quoted
from dil.markdown.slugs import RESERVED_ON_WINDOWS, free_name, slug
from tests.markdown.strategies import LINES, TEXTS

BY_HAND = [
    "# ask first\n",
    "'cssclasses':   [wide]  # keep\n",
    "due: 2027-02-03\n",
    "\n",
    "broken: a: b\n",
    "about: |\n  status: not a key\n",
    "aliases:\n- one # the first\n- two\n",
]
VALUES = st.recursive(
    TEXTS | TEXTS.map(quoted) | st.integers() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
) | st.just(Verbatim(""))


def edited(text, **changes):
    return frontmatter.edit(frontmatter.parse(text), changes, "a.md").text


def parsed_afresh(text):
    """As another process would, which did not render it."""
    frontmatter._rendered.clear()
    frontmatter._read_block.cache_clear()
    return frontmatter.parse(text)


@settings(max_examples=150)
@example({"due": [{"k" * 1100: "v"}]})
@given(st.dictionaries(st.sampled_from(["title", "tags", "due", "é_1", "a #b", "- a"]), VALUES))
def test_the_writer_of_a_file_reads_it_as_everyone_else_does(fields):
    frontmatter._read_block.cache_clear()
    text = frontmatter.render(fields, "Body\n")

    assert frontmatter.parse(text) == parsed_afresh(text)


@given(LINES, TEXTS, st.lists(TEXTS, max_size=3))
def test_any_value_reads_back_by_us_and_by_yaml_and_adds_no_key(title, value, tags):
    fields = {"title": title, "tags": tags, "agents": [{"id": value}]}
    text = frontmatter.render(fields | {"title": quoted(title)}, "Body\n")
    document = parsed_afresh(text)

    assert (document.fields, document.faults) == (fields, [])
    assert yaml.safe_load(text.removesuffix("---\n\nBody\n")) == fields


@given(st.permutations([*BY_HAND, "status: todo # why\n"]), LINES, st.booleans())
def test_an_edit_changes_only_its_own_line(lines, value, from_windows):
    text = f"---\n{''.join(lines)}---\nstatus: in the body"
    text = "\ufeff" + text.replace("\n", "\r\n") if from_windows else text

    new = edited(text, status=value)

    before, after = text.split("status: todo")
    assert new.startswith(before + "status:")
    assert new.endswith(after)
    assert new.count("\n") == text.count("\n")
    assert frontmatter.parse(new).fields["status"] == value


def test_a_list_keeps_its_style_and_its_comments():
    text = "---\ntags: # mine\n    - a # first\n    # later\n    - b\n---\n"
    assert edited(text, tags=["a", "c"]) == (
        "---\ntags: # mine\n    # later\n    - a # first\n    - c\n---\n"
    )


def test_a_comment_survives_after_any_script_and_never_joins_the_value():
    assert edited('---\nowner: "数据 é"#why\n---\n', owner="ana") == "---\nowner: ana #why\n---\n"


@pytest.mark.parametrize(
    "text",
    ["---\ntitle: never closed\n", "---\na: 1\na: 2\n---\n", "---\ndue: x\n  owner: ana\n---\n"],
)
def test_an_edit_that_would_be_a_guess_is_refused(text):
    with pytest.raises(BadInput):
        edited(text, due="")


def test_new_content_cannot_swallow_the_next_section():
    text = "## A\nold\n\n## B\nkept\n"
    with pytest.raises(BadInput, match="swallow"):
        sections.replace_content(text, sections.sections(text)[0], "```\nnever closed")


@given(st.lists(TEXTS, min_size=1, max_size=3))
def test_a_cell_cannot_add_a_row_or_a_column(cells):
    [(_, found)] = tables.rows(tables.render_row(["key", *cells]))
    assert len(found) == len(cells) + 1
    assert all(a == b.strip() for a, b in zip(found[1:], cells, strict=True) if b.isprintable())


def test_rows_change_in_place_and_prose_stays_below_the_table():
    text = "| k | v |\r\n|---|---|\r\n| a\\|b | 1 |\r\n|  c  | 2 |\r\n| c | 3 |\r\n\r\nProse."
    changes = {"a|b": None, "c": "| c | 4 |", "d": "| d | 5 |"}
    assert tables.put_rows(text, changes) == (
        "| k | v |\r\n|---|---|\r\n| c | 4 |\r\n| d | 5 |\r\n\r\nProse.\r\n"
    )


@given(TEXTS, st.integers(1, 60))
def test_any_title_gives_a_name_that_is_legal_everywhere_and_free(title, times):
    taken = []
    for _ in range(3):
        name = free_name(slug(title * times), "2027-01-02", taken)
        assert len(name.encode()) <= 120
        assert not re.search(r'^\.|[<>:"/\\|?*#^\[\]\s\x00-\x1f]', name)
        assert not re.match(RESERVED_ON_WINDOWS, name)
        assert name.casefold() not in map(str.casefold, taken)
        taken.append(name.title() if name.isascii() else name)
