from dataclasses import replace

from support import commits, committed, run, sentence_ends, word_by_word

from earspan import Translator
from earspan.languages import find_language
from earspan.text.segmenter import sentences_of
from earspan.text.verbatim import find_foreign

ENGLISH = find_language("en")
BARE = (
    "the committee will publish its final report on the new railway next spring and the mayor "
    "will read it with great care before the council meets again in the summer we measured the "
    "speed of every model on the same computer"
)


def test_bare_text_is_cut_before_a_likely_first_word_or_else_by_length():
    assert sentences_of(BARE, ENGLISH)[1].startswith("we measured")
    assert [len(one.split()) for one in sentences_of("horses " * 90, ENGLISH)] == [40, 40, 10]
    for written in (BARE.capitalize(), BARE.replace("spring", "spring,")):
        assert len(sentences_of(written, ENGLISH)) == 1


def test_the_model_ends_a_sentence_and_nothing_is_lost(translator):
    text = "cigarettes are linked to 85% of lung cancer cases it is also a risk for the heart"
    events = run(translator.stream(), word_by_word(text))
    assert sentence_ends(events, "de") == 2
    assert committed(events).count("85") == committed(events).count("Herz") == 1
    reads = [commit.read for commit in commits(events)]
    assert reads == sorted(reads)
    assert reads[-1] == len(text.split())


def test_latin_words_survive_in_another_script(translator):
    text = "В XX веке не было deep learning и GPU."
    assert [text[start:end] for start, end in find_foreign(text, text, find_language("ru"))] == [
        "deep learning",
        "GPU",
    ]
    # A model that would translate them is made to keep them.
    chinese = Translator("en", "de", threads=1)
    chinese.directions = [replace(chinese.directions[0], source=find_language("zh"))]
    assert "the house" in chinese.translate("我们用the house做实验。")
    assert "Haus" in translator.translate("我们用 the house 做实验。")
