"""Tells from its context whether an English noun is used as an adjective, ordinal or unit.

Like the rules in `syntax`, these favour precision.
"""

from earspan.terms.context import Context
from earspan.terms.lexicon import get_english_lemmas, make_word_set
from earspan.terms.word_classes import ARTICLES

_INTENSIFIERS = make_word_set(
    "very extremely fairly relatively surprisingly incredibly unusually slightly reasonably"
)
_PREDICATE_MODIFIERS = make_word_set("too so quite rather pretty really as")
_LINKING_VERBS = make_word_set(
    "be am is are was were been 'm 're seem seems seemed feels felt looks looked remains became"
)
_PREDICATE_TERMINATORS = frozenset(["", ".", ",", "!", ";", "and", "but", "enough", "as"])
_FUNCTION_WORDS = make_word_set(
    "i you he she it we they that this these those there one more someone something everything"
    " will can may might must while time"
)
_NUMBER_WORDS = make_word_set(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
    " hundred thousand few several"
)
_DIMENSIONS = make_word_set(
    "long high wide tall deep thick away apart longer higher wider taller deeper shorter"
)
_DIMENSION_NOUNS = make_word_set("length height width depth diameter")
# Units that are also other nouns, with the renderings that do mean the unit.
_UNIT_RENDERINGS = {
    "foot": make_word_set("fuß fuss pied pie piede pé ft"),
    "yard": make_word_set("yard verge yarda iarda jarda yd"),
    "meter": make_word_set("meter mètre metro m"),
}


def is_used_as_adjective(context: Context) -> bool:
    word = context.words[0]
    if "ADJ" not in get_english_lemmas(word):
        return False
    if _is_ordinal(context):
        return True
    if context.get_previous() in _INTENSIFIERS:
        # Not "the very light that we saw".
        has_determiner = context.get_previous(2) in ("the", "this", "that", "its", "their")
        return not has_determiner or _is_noun(context.get_next())
    has_modifier = context.get_previous() in _PREDICATE_MODIFIERS
    distance = 1 + has_modifier
    distance += context.get_previous(distance) in ("not", "n't")
    if context.get_previous(distance) not in _LINKING_VERBS:
        return False
    if "there" in (context.get_previous(distance + 1), context.get_previous(distance + 2)):
        return False
    # Without a comparative, "The case is plastic" may name a material.
    is_gradable = has_modifier or word in get_english_lemmas(word + "er").get("ADJ", ())
    return is_gradable and context.get_next() in _PREDICATE_TERMINATORS


def is_unit_misread(context: Context, source: str, forms: tuple[str, ...]) -> bool:
    """Whether the match is a unit, as in "six feet long", and none of `forms` means that unit."""
    renderings = _UNIT_RENDERINGS.get(source.lower())
    if not renderings or any(form.lower() in renderings for form in forms):
        return False
    previous = context.get_previous(2 if context.get_previous() == "-" else 1)
    if previous in ("square", "cubic"):
        return True
    if not previous.isdigit() and previous not in _NUMBER_WORDS:
        return False
    if context.get_previous() == "-":
        return True
    if context.get_next() == "in":
        return context.get_next(2) in _DIMENSION_NOUNS
    return context.get_next() in _DIMENSIONS


def _is_ordinal(context: Context) -> bool:
    previous = context.get_previous()
    if context.words[0] != "second" or previous not in ARTICLES:
        return False
    following = context.get_next()
    if previous == "a":  # not "a second passes" or "a second delay"
        return _is_noun(following) and not following.endswith("s") and following != "delay"
    return _is_noun(following) or following in ("one", "time")


def _is_noun(word: str) -> bool:
    return "NOUN" in get_english_lemmas(word) and word not in _FUNCTION_WORDS
