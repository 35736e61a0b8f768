"""Fuzz one reader for ten minutes: `python -m benchmarks.fuzz frontmatter|tables|sections|query`.

Needs `pip install atheris`. Further arguments go to libFuzzer.
"""

import os
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["dil"]):
    from tests.markdown import invariants
    from tests.promises import queries

SEEDS = [
    '\ufeff---\r\ntitle: "A: b" # c\r\ntags: [a, "b"]\r\ndue: 3 Feb 2027\r\n---\r\n\r\n# A\r\n',
    "---\nstatus: Done\ntags: # c\n  - a # d\n  - #b\nagents:\n  - id: &x a\n    role: *x\n---\n",
    "---\ntitle: >\n  folded\n  status: x\nother: {a: [1, 2]}\n'due': ~\n---\nBody",
    "| slug | name |\n|:--|---|\n| a\\|b | c |\n\nProse\n\n| other |\n|---|\n  | d |",
    "Title\n===\n\n## Notes ##\n- a\n  ```\n  # b\n\n ### C\n~~~\n## D\n~~~\n[[e#f|g]] `[[h]]`\n",
    "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n",
    'blue-green AND "a phrase" NEAR(a b) -c src/app.py C++ don\'t 数据库 title:x*',
    "what did we decide last week, 3 days ago, in March 2026, on 2027-01-05 or 5 Jan?",
]


def main():
    with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as home:
        if sys.argv[1] == "query":
            os.environ.clear()
            os.environ["HOME"] = home
            check = queries.checker(Path(home, "vault"))
        else:
            check = getattr(invariants, f"check_{sys.argv[1]}")
        for number, seed in enumerate(SEEDS):
            Path(corpus, str(number)).write_bytes(seed.encode())
        options = ["-max_total_time=600", "-max_len=400", "-timeout=20", *sys.argv[2:]]
        atheris.Setup(
            [sys.argv[0], corpus, *options], lambda data: check(data.decode(errors="ignore"))
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
