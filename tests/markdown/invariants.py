"""What must hold of each reader for any text at all. Hypothesis and the fuzzer share these."""

from dil.errors import BadInput
from dil.markdown import frontmatter, sections, tables
from dil.markdown.links import wikilinks
from dil.markdown.text import BOM
from dil.markdown.values import as_day, as_tags


def check_frontmatter(text):
    document = frontmatter.parse(text)
    assert document.text == text
    as_tags(document.fields.get("tags"))
    as_day(document.get("due"))
    for key, value in [("status", "done"), ("tags", ["a", "b: #c"]), ("due", ""), ("title", None)]:
        try:
            edited = frontmatter.edit(document, {key: value}, "note.md")
        except BadInput:
            continue
        assert edited.fields.get(key) == value
        assert edited.body == document.body
        assert edited.text.startswith(BOM) == text.startswith(BOM)
        assert _other_entries(edited.text, key) == _other_entries(text, key)


def _other_entries(text, key):
    return [entry.source for entry in frontmatter.entries(text) if entry.key not in ("", key)]


def check_tables(text):
    def rows_but(key, text):
        return [cells for _, cells in tables.rows(text) if cells[0] != key]

    list(tables.keyed_rows(text, "slug"))
    first = next((cells[0] for _, cells in tables.rows(text) if cells[0].isprintable()), "")
    for key in {first or "key", "new"}:
        row = tables.render_row([key, "x", text[:40]])
        changed = tables.put_rows(text, {key: row})
        assert [len(cells) for _, cells in tables.rows(changed) if cells[0] == key] == [3]
        assert rows_but(key, changed) == rows_but(key, text)
        assert tables.put_rows(changed, {key: row}) == changed
        assert tables.get_rows(tables.put_rows(changed, {key: None}), [key]) == {key: None}


def check_sections(text):
    sections.conflict_marker(text)
    for link in wikilinks(text):
        assert link.target in text[link.start : link.end]
    found = sections.sections(text)
    for section in found[:5]:
        assert section.start < section.body_start <= section.end <= len(text)
        replaced = sections.replace_content(text, section, "New text.")
        assert replaced.startswith(text[: section.body_start])
        assert replaced.endswith(text[section.end :])
        outside = [s.title for s in found if not section.start < s.start < section.end]
        assert _is_within(outside, [s.title for s in sections.sections(replaced)])
    noted = sections.append_to(text, "Notes", "\n- detail:\n  ## Forged\n  ```\n  ---\n")
    titles = [section.title for section in sections.sections(noted)]
    assert _is_within(titles, [*(section.title for section in found), "Notes"])


def _is_within(some, many):
    remaining = iter(many)
    return all(item in remaining for item in some)
