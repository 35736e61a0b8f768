"""Text that is dense in whatever YAML, tables and Markdown give a meaning to."""

from hypothesis import strategies as st

PIECES = [
    *"-?:,[]{}#&*!|>'\"%@`\\/.=~ \t\n\r\x1b\x85\u2028\ufeff\xa0aZ1é字🚀",
    *("---", "...", ": ", " #", "- ", "\n  ", "\r\n", "```", "## ", "\n## Forged\n", "\n---\n"),
    *("status: ", "tags: ", "title: ", "\nforged: key\n", "\n| forged | row |\n", "\\|", "\\t"),
    *("null", "no", "1e3", "12:30", "2027-02-03", "[[", "]]", "../", "CON", "=======\n"),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)
LINES = TEXTS.map(lambda text: "".join(filter(str.isprintable, text)))
