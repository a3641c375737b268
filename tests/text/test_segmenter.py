import pytest
from hypothesis import given
from hypothesis import strategies as st

from earspan.languages import LANGUAGES
from earspan.text.segmenter import Break, Segmenter, sentences_of


def segment(pieces, code):
    segmenter = Segmenter(LANGUAGES[code])
    return [item for piece in pieces for item in segmenter.feed(piece)] + segmenter.flush()


def sentences(pieces, code):
    items = segment(pieces, code)
    marked = "".join("|" if isinstance(item, Break) else item.space + item.text for item in items)
    return [sentence.strip() for sentence in marked.split("|") if sentence]


@pytest.mark.parametrize(
    ("code", "marked"),
    [
        ("en", "Hello there.| how are you?| Fine!"),
        ("en", "Dr. Smith met Mr. J. K. Jones at 04.00 on Jan. 5 in St. Louis.| It cost $3.50."),
        ("en", "The U.S. Army left the U.K.| Then it rained, e.g. in Kent, etc. and so on."),
        ("en", '"Why?" he asked.| "Stop."| She left... and came back.| See No. 5 and fig. 2.'),
        ("en", "1. Buy milk at example.com today.| I was 20.| Peter said no.| Tom left."),
        ("en", "Yes.| No.| Maybe.| No.| I said No. B12 and No. IV, not no. 3."),
        ("en", "He lives in Calif. near the sea.| I met Tom.| Anna did too."),
        ("de", "Am 3. Juni kam z. B. Prof. Meier ins 2. Stockwerk.| Er wurde 2.| Das reicht."),
        ("de", "Es war im Jahr 1990.| Berlin feierte bzw. tanzte."),
        ("fr", "M. Dupont est là !| « Il pleut. »| Vraiment ?| Oui."),
        ("zh", "他说：“你好。”|价格是3.5元！|真的吗？"),
        ("ja", "「行こう。」と彼は言った。|はい。"),
        ("en", "Type `cd .. Now` here.| Go."),
        ("hi", "यह घर है।| वह कौन है?"),
    ],
)  # fmt: skip
def test_sentences(code, marked):
    assert sentences(marked.replace("|", ""), code) == [part.strip() for part in marked.split("|")]


def test_a_no_break_space_can_follow_a_sentence():
    assert sentences("It is late.\xa0 We go.\xa0Bye.", "en") == ["It is late.", "We go.", "Bye."]


def test_long_sentences_are_cut_at_a_clause_or_else_by_length():
    clauses = sentences("the dog ran over the wide green hill, " * 30, "en")
    assert len(clauses) > 2
    assert all(clause.endswith(",") for clause in clauses)
    assert max(map(len, sentences("word " * 1000, "en"))) < 500
    assert len(sentences("row 12 " * 28, "en")) == 2


def test_words_in_a_script_without_spaces():
    def words(text):
        return [item.text for item in segment([text], "zh") if not isinstance(item, Break)]

    assert words("布什总统用iPhone打电话。") == ["布什", "总统", "用", "iPhone", "打电", "话。"]
    assert words("布什 总统 在 莫斯科 会晤") == ["布什", "总统", "在", "莫斯科", "会晤"]


PARTS = [
    "Dr.",
    "a",
    "3.",
    "The",
    "?",
    " ",
    "  ",
    "\n",
    "\r\n",
    "\t",
    "字",
    "。",
    "」",
    "😀",
    "`",
    "»",
    "«",
]


@given(st.lists(st.sampled_from(PARTS)).map("".join), st.sampled_from(["en", "de", "ja"]))
def test_cuts_change_nothing_and_nothing_is_lost(text, code):
    def flattened(items):
        return "".join(
            item.layout if isinstance(item, Break) else f"{item.space}[{item.text}]"
            for item in items
        )

    whole = flattened(segment([text], code))
    assert flattened(segment(text, code)) == whole
    assert whole.translate(str.maketrans("", "", "[] ")) == text.replace(" ", "")
    assert sentences(text, code) == sentences([text], code)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("| Room count |a \\| b|`x|y`|\nA | B", ["Room count", "a \\| b", "`x|y`", "A | B"]),
        ('See <img alt="A cat. A dog"> here. Go.', ['See <img alt="A cat. A dog"> here.', "Go."]),
        ("summarize: It rained. He said: go.", ["summarize:", "It rained.", "He said: go."]),
    ],
)
def test_cells_labels_and_placeholders_set_sentence_boundaries(text, expected):
    assert sentences_of(text, LANGUAGES["en"]) == expected
