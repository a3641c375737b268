"""English fixed expressions, in which a noun or verb loses its own meaning."""

from functools import cache

from earspan.terms.context import Context
from earspan.terms.lexicon import get_english_verb_lemmas

# A word in capitals stands for any form of that verb. "_" is a possessive determiner, and "..." a
# gap. An expression that is often literal too ("in time", "on board") is not listed.
_IDIOMS = """
    in order to, in order for, in order that, in order not to, out of order, in short order,
    TAKE ... into account, TAKE account of, on account of, on no account, by all accounts,
    TAKE ... into consideration, in charge of, BE in charge, TAKE charge, free of charge,
    in case of, just in case, in any case, in which case, in that case, BE the case,
    BE not the case, in the event of, in the event that, in any event, in fact, as a matter of fact,
    no matter, of course, in due course, in the course of, by the way, by way of, GIVE way,
    under way, in terms of, COME to terms, in the long term, in the short term, in the long run,
    in the short run, TAKE place, in place of, in the first place, TAKE part, on the part of,
    for the most part, in part, TAKE care, TAKE advantage of, TAKE effect, in effect,
    COME into effect, COME into force, TAKE note of, TAKE issue with, TAKE stock of, TAKE a look,
    HAVE a look, MAKE sense, MAKE use of, MAKE room for, MAKE up _ mind, CHANGE _ mind,
    KEEP ... in mind, BEAR ... in mind, never mind, KEEP track of, LOSE track of, KEEP an eye on,
    PAY attention, GIVE rise to, GET in touch, KEEP in touch, STAY in touch, BE in touch,
    in touch with, in addition, as a result, for example, for instance, in front of, in spite of,
    in light of, in the light of, in view of, with a view to, in line with, in the face of,
    in the wake of, in favor of, in favour of, on behalf of, by means of, by no means, by all means,
    by virtue of, with respect to, in respect of, with regard to, in regard to, in relation to,
    in connection with, on top of, on the other hand, on the one hand, at hand, out of hand,
    on purpose, by accident, by chance, by heart, in turn, in return for, in exchange for,
    in advance, at any rate, as a rule, on the whole, at all costs, out of the question,
    on the spot, on the fly, off the record, for the record, up to date, out of date, in a row,
    from scratch, at the end of the day, from time to time, for the time being, all the time,
    at the same time, a great deal, a good deal of, a number of, a couple of, a lot, a bit of,
    BE subject to, BE about to, LOOK forward to, as a whole, rule of thumb, state of the art,
    point of view, piece of cake
"""
_POSSESSIVES = frozenset(["my", "your", "his", "her", "its", "our", "their"])
_GAP = "..."
_MAX_GAP_TOKENS = 8


def find_idiom(context: Context) -> str | None:
    """Return the expression of which the one-word match is a part, if any."""
    if len(context.words) != 1:
        return None
    word = context.words[0]
    keys = [word, *(lemma.upper() for lemma in get_english_verb_lemmas(word))]
    for key in keys:
        for pattern, index in _index_idioms().get(key, ()):
            before, after = pattern[:index][::-1], pattern[index + 1 :]
            if _matches(context, before, -1) and _matches(context, after, 1):
                return " ".join(pattern).replace(f"{_GAP} ", "").replace("_", "one's").lower()
    return None


@cache
def _index_idioms() -> dict[str, list[tuple[list[str], int]]]:
    index: dict[str, list[tuple[list[str], int]]] = {}
    for idiom in _IDIOMS.split(","):
        pattern = idiom.split()
        for position, word in enumerate(pattern):
            index.setdefault(word, []).append((pattern, position))
    return index


def _matches(context: Context, pattern: list[str], offset: int) -> bool:
    """Compare `pattern` with the tokens from `offset` outwards. A negative offset reads left."""
    if not pattern:
        return True
    step = 1 if offset > 0 else -1
    expected, rest = pattern[0], pattern[1:]
    if expected == _GAP:
        # A stream would have to wait for a long gap to the right.
        gap_sizes = range((_MAX_GAP_TOKENS if step < 0 else 1) + 1)
        return any(_matches(context, rest, offset + step * size) for size in gap_sizes)
    token = context.get_next(offset) if offset > 0 else context.get_previous(-offset)
    if expected == "_":
        is_equal = token in _POSSESSIVES
    elif expected == "BE" and token in ("'s", "'m", "'re"):
        is_equal = True
    elif expected.isupper():
        is_equal = expected.lower() in get_english_verb_lemmas(token)
    else:
        is_equal = token == expected
    return is_equal and _matches(context, rest, offset + step)
