"""Read from the cache what a proposal is checked against."""

from collections.abc import Collection, Sequence

from dil.markdown.links import link_key, wikilinks
from dil.memory.converge.checks import Cited, Material
from dil.memory.converge.layers import Layers, profiles, why_no_source
from dil.memory.converge.terms import Evidence
from dil.vault import Vault, cache, refs
from dil.vault.note_table import NOTES, note_of


def gather(
    vault: Vault, layers: Layers, texts: dict[str, str], archived: Sequence[str]
) -> Material:
    def query(db: cache.Database) -> Material:
        earlier = {n.path: cache.record(db, n.record).document.body for n in profiles(db, layers)}
        links = {link.target for text in (earlier | texts).values() for link in wikilinks(text)}
        cited = {link: _follow(db, link, texts) for link in links}
        going = (_follow(db, path).evidence for path in archived)
        return Material(earlier, [evidence for evidence in going if evidence], cited)

    return cache.read(vault, query, NOTES, refs.NAMES)


def _follow(db: cache.Database, link: str, proposed: Collection[str] = ()) -> Cited:
    paths = refs.targets(db, link)
    if not paths and any(f"/{link_key(path)}".endswith(f"/{link_key(link)}") for path in proposed):
        return Cited(Evidence(""), "is a new profile, which is no source")
    if len(paths) != 1:
        return Cited(None, f"could be {' or '.join(paths[:3])}" if paths else "leads to no note")
    [record_id] = db.execute("SELECT id FROM records WHERE path = ?", paths).fetchone()
    record = cache.record(db, record_id)
    note = note_of(record_id, record)
    kind = "a task" if record.domain else why_no_source(note)
    if note.status == "retired":
        kind = "retired"
    evidence = Evidence(f"{note.title}\n{note.date}\n{note.updated}\n{record.document.body}")
    return Cited(evidence, kind and f"is {kind}, which is no source", note.path)
