"""Score recall on a model-labelled developer's vault: python -m benchmarks.recall_developer"""

import os
import tomllib
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import dil
from dil.markdown.frontmatter import render


def ranks(folder: Path) -> dict[str, int]:
    """The place of each question's answer among the first ten hits, or 0."""
    notes = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["note"]
    vault = dil.open_vault(dil.init(folder).path)
    for number, note in enumerate(notes):
        header = {"title": note["title"], "date": str(note["date"])}
        (folder / f"{number}.md").write_text(render(header, note["text"]), "utf-8")
    found = {}
    for note in notes:
        for question in note["questions"]:
            titles = [hit.title for hit in dil.recall(vault, question, limit=10).results]
            found[question] = titles.index(note["title"]) + 1 if note["title"] in titles else 0
    return found


def main() -> None:
    with TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=scratch, XDG_CONFIG_HOME=scratch)
        found = ranks(Path(scratch, "vault"))
    for question, rank in found.items():
        if rank != 1:
            print(f"rank {rank or '-'}: {question}")
    places = found.values()
    print(
        f"questions={len(found)} R@1={fmean(rank == 1 for rank in places):.3f}"
        f" MRR={fmean(1 / rank if rank else 0 for rank in places):.3f}"
        f" R@5={fmean(0 < rank <= 5 for rank in places):.3f}"
    )


if __name__ == "__main__":
    main()
