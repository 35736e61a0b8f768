"""The full-text index: each record as a head line and a list of passages."""

import re
import unicodedata
from collections.abc import Iterator

from dil.markdown.values import as_key, as_list
from dil.memory.words import UNSPACED
from dil.vault import cache, layout, projects
from dil.vault.note_table import Note, note_of
from dil.vault.records import Record

# Stands between their characters in the index, so that any run of them can be sought as a phrase.
GAP = "\x02"
# What `highlight` puts at a match.
MARK = "\x01"
TOKENIZE = "tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\""
# A long record takes several rows, so that reading a match never costs more than one of them.
ROW_BITS = 10
_ROW_CHARACTERS = 20_000
_PASSAGE_CHARACTERS = 500
_WIDTH_VARIANTS = "[\ufb00-\ufb06０-９Ａ-Ｚａ-ｚ\uff66-\uff9f]+"
_TASK_BOILERPLATE = (
    r"(?m)^(?:## (?:Summary|Links|Execution Notes)|-|- Related (?:tasks|notes):"
    r"|- Created via .*|- \S+ Execution detail:) *$"
)


def normalised(text: str) -> str:
    """Text as the index holds it, and as a query must spell it."""
    text = text.replace(MARK, " ").replace(GAP, " ").replace("\0", " ")
    if text.isascii():
        return text
    # NFKC throughout would change what an excerpt says: it turns 10⁶ into 106.
    text = unicodedata.normalize("NFC", text).replace("’", "'").replace("\ufe0f", "")
    if max(text, default="") < "\u0e00":
        return text
    text = re.sub(_WIDTH_VARIANTS, lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return re.sub(f"[{UNSPACED}]+", lambda run: GAP + GAP.join(run[0]) + GAP, text)


def _passages(body: str) -> Iterator[str]:
    """The lines that hold anything. A long one is cut at the ends of sentences where it can be."""
    size = _PASSAGE_CHARACTERS
    for line in filter(None, map(str.strip, body.split("\n"))):
        if len(line) <= size:
            yield line
        else:
            pieces = (
                rf".{{1,{size}}}$|.{{100,{size}}}(?:[.!?] |[。！？])|.{{100,{size}}} |.{{{size}}}"
            )
            yield from map(str.strip, re.findall(pieces, line))


def _rows(body: str) -> Iterator[str]:
    size = max(_ROW_CHARACTERS, len(body) >> (ROW_BITS - 1))
    start = 0
    while (end := body.find("\n", start + size)) > 0:
        yield body[start:end]
        start = end + 1
    yield body[start:]


def _is_run_log(record: Record) -> bool:
    """What a tool of the original left in a folder of logs, and no agent filed there as a note."""
    is_there = "/logs/" in record.path and re.match("_shared/(domains/[^/]+/)?logs/", record.path)
    return bool(is_there) and not record.document.get("category")


def _add(db: cache.Database, record_id: int, record: Record) -> None:
    document = record.document
    if layout.conflict_original(record.path) or not document.text or _is_run_log(record):
        return
    note = note_of(record_id, record)
    folder = record.path.rpartition("/")[0].rpartition("/")[2].lower()
    kind = "task" if record.domain is not None else note.type or folder
    note = note._replace(
        type=kind, project=note.project or projects.GENERAL, tags=as_key(note.tags)
    )
    db.execute(f"INSERT INTO facets VALUES ({'?, ' * len(note)}?)", (*note, record.domain))
    body = document.body.lstrip()
    first, _, rest = body.partition("\n")
    body = rest if first.rstrip() == f"# {record.title}" else body
    if record.domain is not None:
        body = re.sub(_TASK_BOILERPLATE, "", body)
    names = [
        *as_list(document.fields.get("aliases")),
        *as_list(document.fields.get("previous_ids")),
    ]
    head = normalised(" ".join(" ".join([note.task_id, record.title, *names, note.tags]).split()))
    for number, row in enumerate(_rows(normalised("\n".join(_passages(body))))):
        values = ((record_id << ROW_BITS) + number, head, row)
        db.execute("INSERT INTO search (rowid, head, body) VALUES (?, ?, ?)", values)


SEARCH = cache.View(
    "search",
    [
        f"CREATE VIRTUAL TABLE search USING fts5(head, body, {TOKENIZE})",
        # A word is sought in every segment. So gather more text for each, and merge them early.
        "INSERT INTO search (search, rank) VALUES ('hashsize', 4000000), ('crisismerge', 4)",
        f"""CREATE TABLE facets (record INTEGER PRIMARY KEY, {", ".join(Note._fields[1:])},
            task_domain)""",
        "CREATE INDEX facets_of_tasks ON facets (task_id)",
    ],
    _add,
    f"""DELETE FROM facets WHERE record = old.id; DELETE FROM search
        WHERE rowid >= old.id << {ROW_BITS} AND rowid < (old.id + 1) << {ROW_BITS}""",
)
