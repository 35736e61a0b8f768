"""Recognise real credentials by their shape. A sentence about a token is not one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dil.errors import Refused

# Kind, the literals of which one must occur, and the shape that follows the literal.
# A shape is compiled only for a text that holds its literal, which few texts do.
_SHAPES = (
    ("an AWS access key", ("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"[A-Za-z0-9]{36}"),
    ("a GitHub token", ("github_pat_",), r"\w{82}"),
    ("a GitLab token", ("glpat-",), r"[\w-]{20}"),
    ("a Google API key", ("AIza",), r"[\w-]{35}"),
    ("an npm token", ("npm_",), r"[A-Za-z0-9]{36}"),
    ("a Hugging Face token", ("hf_",), r"[A-Za-z]{34}\b"),
    ("an Anthropic API key", ("sk-ant-",), r"[a-z]+\d\d-[\w-]{20}"),
    ("an OpenAI API key", ("sk-",), r"(?<!\wsk-)((proj|svcacct|admin)-[\w-]{40}|[A-Za-z0-9]{32})"),
    ("an AWS secret key", ("secret_access_key", "SECRET_ACCESS_KEY"), r"[\"' =:]{1,9}[\w/+]{40}"),
    ("a signed web token", ("eyJ",), r"[\w-]{10,200}+\.eyJ[\w-]{10,}+\.[\w-]{20}"),
    ("a Slack webhook", ("hooks.slack.com/services/",), r"T\w+/B\w+/(?!X{8})\w{20}"),
    ("a SendGrid key", ("SG.",), r"[\w-]{22}\.[\w-]{43}"),
    ("a Slack token", ("xoxb-", "xoxp-", "xoxa-", "xoxs-"), r"\d[\w-]{18}"),
    ("a Stripe key", ("sk_live_", "rk_live_"), r"[A-Za-z0-9]{16}"),
    ("an Atlassian token", ("ATATT3",), r"[\w=-]{30}"),
    ("a PyPI token", ("pypi-AgEI",), r"[\w-]{30}"),
    ("a Tailscale key", ("tskey-",), r"[a-z]+-\w{6,}-\w{16}"),
    (
        "a private key",
        ("-----BEGIN ",),
        r"[A-Z ]{0,30}PRIVATE KEY( BLOCK)?-----(?![`'\".,]| [a-z]+ )",
    ),
    ("a password in a URL", ("://",), r"[^\s/:?]{0,200}:(?P<password>[^\s/@]{1,200})@[\w\[]"),
)
_PLACEHOLDER = (
    # A variable or a blank to fill in, a word that stands for a password, or a port and a query.
    r"\$([A-Z_][A-Z\d_]*|[A-Za-z_:.]+|\d)|[$%#]?[<{(\[].*[>})\]]s?|%\w+%|%s|\W+"
    r"|(?i:x+|(your|my|db)?[_-]?(pass(word|wd)?|pwd?|token|secret)|redacted)"
    r"|\d{1,5}\?\w+=.*"
)


class Secret(NamedTuple):
    kind: str
    line: int


def find(text: str) -> Iterator[Secret]:
    for kind, literals, shape in _SHAPES:
        for literal in literals:
            if literal in text:
                line, counted = 1, 0
                for found in re.finditer(f"{re.escape(literal)}(?:{shape})", text):
                    line, counted = line + text.count("\n", counted, found.start()), found.start()
                    if _is_real(found, literal):
                        yield Secret(kind, line)


def _is_real(found: re.Match[str], literal: str) -> bool:
    if password := found.groupdict().get("password"):
        return not re.fullmatch(_PLACEHOLDER, password)
    return not re.fullmatch(r"(?i)(\w+-|\W+)?[x_-]+", found[0][len(literal) :])


def refuse(text: str, what: str, known: str = "") -> None:
    """Refuse text with a credential, except on lines that the `known` text holds already."""
    if not (found := list(find(text))):
        return
    lines, old = text.split("\n"), set(map(str.strip, known.split("\n")))
    for secret in found:
        if lines[secret.line - 1].strip() not in old:
            remedy = (
                "Say where the credential is kept instead of its value."
                " If it is not real, pass --allow-secret to `dil`."
            )
            raise Refused("secret", f"Line {secret.line} of {what} holds {secret.kind}", remedy)
