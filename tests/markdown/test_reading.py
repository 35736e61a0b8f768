import pytest
from hypothesis import example, given

from dil.markdown import frontmatter, sections, tables
from dil.markdown.links import wikilinks
from dil.markdown.values import as_tags, as_word, possible_days
from tests.markdown import invariants
from tests.markdown.strategies import TEXTS


def header(lines):
    return frontmatter.parse(f"---\n{lines}\n---\nBody\n")


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("title: Deploy: step two", "Deploy: step two"),
        ("title: Fix bug #12", "Fix bug #12"),
        ('title: "C:\\temp\\new"', "C:\\temp\\new"),
        ('title: "C:\\Users"', "C:\\Users"),
        ('title: "Say "hi""', 'Say "hi"'),
        ('title: "Say \\"hi\\"" # polite', 'Say "hi"'),
        ("title: 'It''s'", "It's"),
        ("title: [draft] plan", "[draft] plan"),
        ("title: *important*", "*important*"),
        ("title: null", "null"),
        ("title: 1.10", "1.10"),
        ("title:no space", "no space"),
        ("title: >\n  two\n  lines", "two lines"),
        ("title: wrapped by\n  an editor", "wrapped by an editor"),
        ("title: Plan\n  status: indented by mistake", "Plan"),
    ],
)
def test_a_title_reads_as_it_was_meant(line, title):
    assert header(line).get("title") == title


@pytest.mark.parametrize(
    "lines",
    [
        "tags: [a, b]",
        "tags: a, b",
        "tags: #a #b",
        "tags: a, #b",
        "tags: [#a, #b]",
        'tags: ["#a", b] #comment',
        "tags:\n  - a\n  #comment\n  - b",
        "tags:\n- #a\n- #b",
        "tags:\n\t- a\n\t- b",
        "title: x\n tags: [a, b]",
        "  title: x\n  tags:\n    - a\n    - b\n  status: y",
    ],
)
def test_tags_read_alike_however_they_are_written(lines):
    assert as_tags(header(lines).fields["tags"]) == ["a", "b"]


@pytest.mark.parametrize(
    ("typed", "days"),
    [
        ("2027/2/3", ["2027-02-03"]),
        ("2027-02-03T09:00:00", ["2027-02-03"]),
        ("Feb 3rd, 2027", ["2027-02-03"]),
        ("13.02.2027", ["2027-02-13"]),
        ("02/02/2027", ["2027-02-02"]),
        ("01/02/2027", ["2027-01-02", "2027-02-01"]),
        ("2027-02-30", []),
        ("next week", []),
    ],
)
def test_a_date_is_never_guessed(typed, days):
    assert possible_days(typed) == days


def test_a_status_has_one_clean_form():
    assert {as_word(typed) for typed in ("In Progress", "in-progress")} == {"in_progress"}


def test_aliases_are_not_expanded():
    document = header("a: &a [x, x]\nb: &b [*a, *a]\nc:\n  - *b\n  - *b")
    assert document.fields["c"] == ["*b", "*b"]


def test_a_rule_at_the_top_of_a_note_is_no_header():
    document = frontmatter.parse("---\nSome prose\n\nNote: more prose\n")
    assert (document.has_header, document.faults) == (False, [])


def test_headings_and_links_count_outside_code_and_list_items_only():
    text = (
        "Title\n=====\n\n ## Indented ##\n- item\n  ## In the item\n  ```\n## After the item\n"
        "````\n```\n## In code [[a]]\n    ````\n````\n## C#\n`[[b]]` [[c#part|alias]]\n"
    )
    titles = [section.title for section in sections.sections(text)]
    assert titles == ["Title", "Indented", "After the item", "C#"]
    assert [link.target for link in wikilinks(text)] == ["c"]


def test_rows_are_read_by_column_name_past_prose_and_other_tables():
    text = (
        "| Name   | **Slug** |\r\n|:-------|---:|\r\n| A \\| B | a |\r\n\r\n"
        "| column | meaning |\r\n|---|---|\r\n| name | free text |\r\n\r\nProse.\r\n| C | c |"
    )
    assert list(tables.keyed_rows(text, "slug")) == [
        (3, {"name": "A | B", "slug": "a"}),
        (10, {"name": "C", "slug": "c"}),
    ]


@given(TEXTS.map("---\n{}\n---\nBody".format) | TEXTS)
# The examples in this file are what the fuzzer found.
@example("---\ntags: # c\x08\n  - a\n---\n")
@example('---\ntags: # c"\n  - a\n---\n')
@example("---\n le: x\ndue: ~\n-=\n le: x\n---\n")
@example("---\ntags: # c\r  - e\n  - a\n---\n")
def test_any_header_can_be_read_and_edited(text):
    invariants.check_frontmatter(text)


@given(TEXTS)
def test_any_table_can_be_read_and_edited(text):
    invariants.check_tables(text)


@given(TEXTS)
@example("## Notes\ntext\n  # b\n\n  ```\n ### C\n")
def test_any_sections_can_be_read_and_edited(text):
    invariants.check_sections(text)
