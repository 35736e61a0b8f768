"""Edits to JSON text touch only what they name."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dil.vault import json_text

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


@given(
    st.dictionaries(st.text(max_size=3), VALUES, min_size=1, max_size=3),
    VALUES,
    st.sampled_from([None, 0, 2, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_value_put_in_and_dropped_again_leaves_the_same_bytes(content, value, indent, newline):
    text = json.dumps(content, indent=indent).replace("\n", newline)

    edited = json_text.put(text, ["added", "inner"], value)

    assert json.loads(edited) == content | {"added": {"inner": value}}
    assert json_text.drop(edited, ["added"]) == text


def test_a_comment_is_never_joined_to_the_line_below():
    text = '{"a": 1, // one\n "b": 2}'

    assert json_text.drop(text, ["b"]) == '{"a": 1 // one\n}'


@pytest.mark.parametrize("text", ["", "{", '{"a" 1}', '{"a": 1,,}', "[1 2]", "{} {}", "{a: b}"])
def test_broken_text_is_refused(text):
    with pytest.raises(json.JSONDecodeError):
        json_text.parse(text)
