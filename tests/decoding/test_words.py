from itertools import pairwise

import pytest

from earspan.decoding.words import spell, word_ends, word_opening
from earspan.languages import LANGUAGES


def words(tokenizer, text, code):
    tokens = tokenizer.encode_target(text)
    pieces = spell(tokenizer, tokens)
    ends = word_ends(tokenizer, tokens, LANGUAGES[code])
    return ["".join(pieces[start:end]) for start, end in pairwise([0, *ends, len(tokens)])]


def test_punctuation_waits_for_the_next_word(t5):
    assert words(t5.tokenizer, "Der US-Präsident, sagt man, zahlt 1.250 Euro.", "de") == [
        " Der", " US-Präsident", ", sagt", " man", ", zahlt", " 1.250", " Euro", ".",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "code"), [("薔薇の憂鬱を翻訳します。", "ja"), ("鑫淼在用Python编程。", "zh")]
)
def test_characters_that_span_tokens_stay_whole(whisper, text, code):
    found = words(whisper.tokenizer, text, code)
    assert "".join(found) == text
    assert len(found) >= 4
    assert "Python" not in text or any("Python" in word for word in found)


def test_a_committed_word_cannot_be_lengthened(t5, whisper):
    for tokenizer in (t5.tokenizer, whisper.tokenizer):
        opening = word_opening(tokenizer)
        tokens = tokenizer.encode_target(" the Featherstonehaugh,")
        assert [opening.allows(tokens[at]) for at in (0, -2, -1)] == [True, False, True]
        assert tokenizer.piece(opening.fallback) == b" "
