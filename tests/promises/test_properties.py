import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import dil
from dil.markdown import tables
from tests.helpers import snapshot
from tests.markdown.strategies import LINES, TEXTS
from tests.promises import queries

# The examples of one test share a vault, which makes each the harder for those before it.
on_one_vault = settings(
    max_examples=settings().max_examples // 2,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
TITLES = LINES | TEXTS


def as_others_read(file):
    """The header by a plain YAML parser, and the top-level headings by a CommonMark parser."""
    header, _, body = file.read_bytes().decode().removeprefix("---\n").partition("\n---\n")
    tokens = MarkdownIt().parse(body)
    opened = (
        n for n, token in enumerate(tokens) if (token.type, token.level) == ("heading_open", 0)
    )
    return yaml.safe_load(header), [tokens[number + 1].content for number in opened]


def row_count(root):
    own = (text for path, text in snapshot(root).items() if path.endswith(("index.md", "log.md")))
    return sum(len(list(tables.rows(text.decode()))) for text in own)


def clean(text):
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").strip()


def clean_tags(tags):
    return {clean(tag).lstrip("#") for tag in tags} - {""}


@on_one_vault
@given(title=TITLES, text=TEXTS, tags=st.lists(LINES, max_size=2))
def test_a_note_is_refused_or_reads_back_as_written(vault, root, title, text, tags):
    keys = as_others_read(root / dil.remember(vault, dil.Draft("Plain")).path)[0].keys()
    before, rows = snapshot(root), row_count(root)
    try:
        saved = dil.remember(vault, dil.Draft(title, text, tags=tags))
    except dil.BadInput:
        assert snapshot(root) == before
        return

    shown = dil.show(vault, saved.path)
    for fields in (shown.fields, as_others_read(root / saved.path)[0]):
        assert fields.keys() - {"related"} == keys
        assert fields["title"].casefold() == clean(title).casefold()
        assert set(fields["tags"]) >= clean_tags(tags)
    assert shown.body.endswith(clean(text))
    assert row_count(root) - rows == {"created": 2, "updated": 1, "unchanged": 0}[saved.outcome]


@on_one_vault
@given(title=TITLES, owner=LINES, summary=TEXTS, note=TEXTS)
def test_a_task_is_refused_or_gains_no_key_row_or_section(vault, root, title, owner, summary, note):
    added = dil.add_task(vault, dil.NewTask("Plain", summary=summary.replace("\0", "")))
    keys, rows = as_others_read(root / added.path)[0].keys(), row_count(root)
    before = snapshot(root)
    try:
        dil.set_task(vault, added.id, {"title": title, "owner": owner}, note=note, reason=note)
    except dil.BadInput:
        assert snapshot(root) == before
        return

    fields, headings = as_others_read(root / added.path)
    shown = dil.show(vault, added.id)
    assert fields.keys() == shown.fields.keys() == keys
    assert fields["title"] == shown.fields["title"] == clean(title)
    assert str(fields["owner"]) == shown.fields["owner"] == clean(owner)
    assert headings[1:] == ["Summary", "Links", "Execution Notes"]
    assert all(line.strip() in shown.body for line in clean(note).split("\n"))
    assert row_count(root) - rows == 2
    assert dil.validate(vault).findings == []


@pytest.fixture
def check_query(tmp_path):
    return queries.checker(tmp_path / "searched")


@on_one_vault
@given(TEXTS)
def test_any_query_is_answered(check_query, query):
    check_query(query)
