import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bots.shared.splitting import markdown_tail, split_markdown, split_text

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
FRAGMENTS = ["word ", "x" * 90, "\n", "\n\n", "&<>", "账单", "\n```\n", "\n```python\n", "\n~~~~\n", "`", " " * 30]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=80).map("".join)


def escaped_size(text):
    return len(html.escape(text).encode())


@seeded
@given(texts, st.integers(6, 200))
def test_pieces_of_text_fit_after_escaping_and_join_to_the_original(text, limit):
    pieces = list(split_text(text, limit, escaped_size))

    assert "".join(pieces) == text
    assert all(0 < escaped_size(piece) <= limit for piece in pieces)


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("", []),
        ("ten chars!", ["ten chars!"]),
        ("one two three", ["one two ", "three"]),
        ("first\na b c d", ["first\n", "a b c d"]),
        ("a 0123456789", ["a 01234567", "89"]),
    ],
)
def test_text_is_cut_at_a_line_or_word_unless_that_wastes_half_a_piece(text, pieces):
    assert list(split_text(text, 10)) == pieces


@seeded
@given(texts, st.integers(120, 400))
def test_parts_of_markdown_fit_and_keep_every_character_in_order(markdown, limit):
    parts = list(split_markdown(markdown, limit, escaped_size))

    assert all(part.strip() and escaped_size(part) <= limit for part in parts)
    sent = iter("".join(parts))
    assert all(character in sent for character in "".join(markdown.split()))


@pytest.mark.parametrize(("fence", "inner"), [("```", "~~~"), ("~~~", "```"), ("````", "```")])
def test_code_that_is_cut_stays_code_in_every_part(fence, inner):
    code = "".join(f"# note {number}\n{inner}\n" for number in range(40))

    parts = list(split_markdown(f"Before\n\n{fence}python\n{code}{fence}\n\nAfter", 100))

    tokens = [token for part in parts for token in MarkdownIt().parse(part)]
    assert "".join(token.content for token in tokens if token.info == "python") == code
    assert [token.content for token in tokens if token.type == "inline"] == ["Before", "After"]


@pytest.mark.parametrize(
    ("markdown", "tail"),
    [
        ("short", "short"),
        ("the first line\nthe second", "…\nthe second"),
        ("```py\nfirst = 1\n# second", "…\n```\n# second"),
    ],
)
def test_a_tail_is_marked_and_keeps_code_as_code(markdown, tail):
    assert markdown_tail(markdown, 12) == tail
