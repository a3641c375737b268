"""Tells from its context whether an English word is used as a verb or as a noun.

The rules favour precision: where neither function returns True, the use is unknown.
"""

from earspan.terms import word_classes as words
from earspan.terms.context import Context
from earspan.terms.lexicon import get_english_lemmas, get_english_verb_lemmas

_MAX_PURPOSE_DISTANCE = 6
_MAX_MODIFIER_COUNT = 3


def is_phrasal_verb(tokens: list[str]) -> bool:
    return len(tokens) == 2 and tokens[1] in words.PARTICLES


def is_name(context: Context) -> bool:
    """Whether the match has a capital that its position does not explain."""
    return context.surface[0].isupper() and context.get_previous() not in words.CLAUSE_OPENERS


def is_used_as_verb(context: Context) -> bool:
    word = context.words[0]
    lemmas = get_english_verb_lemmas(word)
    if not lemmas or context.get_previous() == "-":
        return False
    distance = _skip_adverbs(context)
    if word in lemmas and _is_base_verb(context, distance):
        return True
    if _is_share_statement(context, distance):
        return True
    if lemmas == (word,):
        return False
    if word.endswith("ing"):
        return _is_gerund(context, distance)
    if word.endswith("s"):
        return _is_third_person_verb(context, distance)
    return _is_past_verb(context, distance)


def is_used_as_noun(context: Context) -> bool:
    """Also True for a participle that modifies a noun, as in "the charged battery"."""
    word, previous = context.words[0], context.get_previous()
    if previous in words.DETERMINERS:
        return True
    is_participle = word.endswith(("ing", "ed"))
    if previous in words.PREPOSITIONS and not is_participle:
        # In "those who log in stay", "in" is a particle.
        return previous not in words.PARTICLES or "NOUN" in get_english_lemmas(word)
    if is_participle or "NOUN" not in get_english_lemmas(word):
        return False
    if _has_singular_determiner(context):
        return True
    for distance in range(1, _MAX_MODIFIER_COUNT + 1):
        if not _is_adjective(context.get_previous(distance)):
            break
        if context.get_previous(distance + 1) in words.DETERMINERS:
            return True
    return False


def is_passive(context: Context) -> bool:
    return context.get_previous(_skip_adverbs(context)) in words.BE


def is_perfect(context: Context) -> bool:
    return context.get_previous(_skip_adverbs(context)) in words.HAVE


def _has_singular_determiner(context: Context) -> bool:
    """In "a service charge" and "this charge", a verb would need the ending -s."""
    word, previous = context.words[0], context.get_previous()
    if get_english_verb_lemmas(word) != (word,) or word.endswith("t"):  # "cost" is also a past
        return False
    if previous in ("this", "each"):
        return context.get_previous(2) in words.PREPOSITIONS | words.CLAUSE_OPENERS
    is_compound = get_english_lemmas(previous).get("NOUN") == (previous,)
    if not is_compound or previous in words.MODALS or context.get_previous(2) not in ("a", "an"):
        return False
    return context.get_next() in (".", ",", "of", "is", "was")


def _is_adjective(word: str) -> bool:
    tags = get_english_lemmas(word).keys()
    return "ADJ" in tags and "NOUN" not in tags and word not in words.ADVERBS


def _skip_adverbs(context: Context) -> int:
    """Return the distance to the closest previous token that is no adverb."""
    distance = 1
    while distance <= _MAX_MODIFIER_COUNT:
        word = context.get_previous(distance)
        is_adverb = word.endswith("ly") and get_english_lemmas(word).keys() == {"ADV"}
        if not is_adverb and word not in words.ADVERBS:
            break
        distance += 1
    return distance


def _has_object(context: Context) -> bool:
    """Whether a noun phrase follows that is no adverbial such as "this morning"."""
    following = context.get_next()
    if following in words.OBJECT_PRONOUNS:
        return True
    if following in words.NUMBER_WORDS:
        return _is_plural_noun(context.get_next(2)) and not _is_time_noun(context.get_next(2))
    if following == "a" and context.is_next_capitalized():  # "Plan A"
        return False
    if (
        following not in words.ARTICLES
        and following not in words.DEMONSTRATIVES
        and following != "any"
    ):
        return False
    return not _is_time_noun(context.get_next(2))


def _is_time_noun(word: str) -> bool:
    return word.removesuffix("s") in words.TIME_NOUNS


def _has_infinitive_complement(context: Context) -> bool:
    """As in "plans to leave"."""
    if words.INFINITIVE_GOVERNORS.isdisjoint(get_english_verb_lemmas(context.words[0])):
        return False
    return context.get_next() == "to" and "VERB" in get_english_lemmas(context.get_next(2))


def _is_clause_start(context: Context, distance: int) -> bool:
    word = context.get_previous(distance)
    return word in words.CLAUSE_OPENERS or word in words.SUBORDINATORS or word == ","


def _is_base_verb(context: Context, distance: int) -> bool:
    previous, earlier = context.get_previous(distance), context.get_previous(distance + 1)
    if previous in words.VERB_MARKERS or (earlier, previous) == ("you", "guys"):
        return True
    is_unmodified = previous in words.CLAUSE_OPENERS or previous in ("to", "you", ",", "and", "or")
    if is_unmodified and context.words[0] in words.MOSTLY_VERBS:
        return context.get_next() not in ("", ":", "-", "of", "and")
    if (earlier, previous) == ("please", ",") or (previous == "who" and earlier != "the"):
        return True
    if previous in words.DO and earlier in words.SUBJECT_PRONOUNS - {"you"} and previous != "do":
        return True
    if (earlier, previous) in words.LET_US or (
        previous == "it" and earlier in words.DO | words.MODALS
    ):
        return True
    if earlier in words.SUBJECT_PRONOUNS and previous in ("all", "both"):
        return earlier != "you"
    if previous == "i":  # not the numeral in "phase I trial"
        return "NOUN" not in get_english_lemmas(earlier) or _is_clause_start(context, distance + 1)
    if previous == "you" and (_is_clause_start(context, distance + 1) or earlier == "n't"):
        return True
    if previous in words.MODALS:
        return _follows_modal(context, distance)
    if previous in words.NEGATED_AUXILIARIES and distance > 1:
        return context.get_previous(distance - 1) in ("not", "n't")
    if previous == "to":
        if earlier in words.PREPOSITIONAL_GOVERNORS:
            return False
        is_marked = _follows_infinitive_marker(context, distance) or _is_purpose(context, distance)
        return is_marked or _has_object(context) or _has_verb_complement(context)
    if previous in words.CLAUSE_OPENERS:
        if context.get_next() == "that":
            return context.get_next(2) in words.ARTICLES | words.SUBJECT_PRONOUNS
        is_command = context.get_next() in ("now", "ahead") or _has_imperative_object(context)
        return is_command or _has_object(context) or _has_verb_complement(context)
    if _is_plural_subject(context, distance):
        if _has_plural_agreement(context, distance):
            return True
        is_adverb = get_english_lemmas(context.get_next()).keys() == {"ADV"}
        is_predicate = context.get_next() in ("every", "online") or (
            is_adverb and context.get_next().endswith("ly")
        )
        return is_predicate or _has_infinitive_complement(context) or _has_object(context)
    may_precede_verb = previous in ("and", "or", "but", ",", "who", "you", "me", "us", "help")
    if may_precede_verb and (_has_imperative_object(context) or _has_verb_complement(context)):
        return True
    return (may_precede_verb or _is_plural_noun(previous)) and _has_object(context)


def _has_imperative_object(context: Context) -> bool:
    for verbs, objects in words.IMPERATIVE_OBJECTS:
        if context.words[0] in verbs and context.get_next() in objects:
            return True
    return False


def _has_verb_complement(context: Context) -> bool:
    """As in "check whether", "set up the desk" and "try to leave"."""
    following = context.get_next()
    if following in words.BARE_COMPLEMENTS:
        return True
    if following in ("up", "out"):
        return context.get_next(2) in words.ARTICLES | words.DEMONSTRATIVES | {"with", "to", "for"}
    return (
        _has_infinitive_complement(context) and context.get_next(2) not in words.BARE_DESTINATIONS
    )


def _is_purpose(context: Context, distance: int) -> bool:
    """Whether the "to" at `distance` follows a command such as "Press OK"."""
    for index in range(distance + 1, distance + 1 + _MAX_PURPOSE_DISTANCE):
        word = context.get_previous(index)
        if word in words.INSTRUMENT_VERBS:
            return (
                _is_clause_start(context, index + 1) or context.get_previous(index + 1) == "please"
            )
        if not word.isalnum() or word in words.DIRECTIONAL_WORDS or word in ("to", "from", "and"):
            break
    return False


def _has_plural_agreement(context: Context, distance: int) -> bool:
    """In "These costs rise in May", the plural before the match is no modifier."""
    determiner = context.get_previous(distance + 1)
    if determiner not in words.PLURAL_DETERMINERS:
        is_subject = determiner in words.ARTICLES - {"a", "an"}
        if not is_subject or context.get_previous(distance) in words.ATTRIBUTIVE_PLURALS:
            return False
    following = context.get_next()
    return following != "of" and following in words.PREPOSITIONS | words.PARTICLES | {"to", "."}


def _is_share_statement(context: Context, distance: int) -> bool:
    """As in "Rent accounts for half of it"."""
    if (
        context.words[0] not in ("account", "accounts")
        or context.get_previous() in words.DETERMINERS
    ):
        return False
    if "NOUN" not in get_english_lemmas(context.get_previous(distance)):
        return False
    has_determiner = context.get_previous(distance + 1) in words.ARTICLES | words.DEMONSTRATIVES
    if not _is_clause_start(context, distance + 1 + has_determiner) or context.get_next() != "for":
        return False
    return context.get_next(2) in words.SHARES or context.get_next(3) in ("%", "percent", "third")


def _is_plural_noun(word: str) -> bool:
    return word not in get_english_lemmas(word).get("NOUN", (word,))


def _is_plural_subject(context: Context, distance: int) -> bool:
    word = context.get_previous(distance)
    if not _is_plural_noun(word) and word != "people":
        return False
    has_determiner = context.get_previous(distance + 1) in words.ARTICLES | words.PLURAL_DETERMINERS
    return _is_clause_start(context, distance + 1 + has_determiner)


def _follows_modal(context: Context, distance: int) -> bool:
    """The modal may also be a noun ("the will") or open a question ("Can water freeze?")."""
    modal, earlier = context.get_previous(distance), context.get_previous(distance + 1)
    if earlier in words.DETERMINERS or _is_adjective(earlier):
        return False
    if modal == "may" and context.is_previous_capitalized(distance):
        return False
    if earlier in words.SUBJECT_PRONOUNS or not _is_clause_start(context, distance + 1):
        return True
    if earlier in ("and", "but", "that") and "NOUN" not in get_english_lemmas(context.get_next()):
        return "VERB" not in get_english_lemmas(context.get_next())
    return _has_object(context)


def _follows_infinitive_marker(context: Context, distance: int) -> bool:
    """Whether the "to" at `distance` marks an infinitive, by the words before it."""
    governor, earlier = context.get_previous(distance + 1), context.get_previous(distance + 2)
    if (earlier, governor) == ("in", "order"):
        return True
    if governor in words.CLAUSE_OPENERS:  # "To order, call us."
        return context.get_next() == ","
    if governor in words.INFINITIVE_HEADS:
        return context.words[0] not in words.BARE_DESTINATIONS
    if _is_adjective(governor) and earlier in ("is", "'s", "was"):  # "It is rude to stare"
        is_extraposed = context.get_previous(distance + 3) == "it"
        if is_extraposed and governor not in words.PREPOSITIONAL_ADJECTIVES:
            return True
    if governor == "going":
        return context.words[0] not in words.BARE_DESTINATIONS
    if governor in words.OBJECT_PRONOUNS or governor == "you":
        return not words.CAUSATIVES.isdisjoint(get_english_verb_lemmas(earlier))
    lemmas = {governor, *get_english_verb_lemmas(governor)}
    return earlier not in words.DETERMINERS and not words.INFINITIVE_GOVERNORS.isdisjoint(lemmas)


def _is_third_person_verb(context: Context, distance: int) -> bool:
    previous = context.get_previous(distance)
    if previous in ("he", "she", "who") or previous in words.INDEFINITE_PRONOUNS:
        return True
    if previous == "which" and context.get_previous(distance + 1) == ",":
        return True
    if previous == "it":
        return _is_clause_start(context, distance + 1)
    if previous == "this" and _is_clause_start(context, distance + 1):
        # Not "This reports tab" or "This series is".
        return _has_object(context) or context.get_next() in words.PREPOSITIONS - {"of"} | {
            ".",
            "that",
        }
    if previous in ("which", "that", "this"):
        return _has_object(context) or _has_verb_complement(context)
    if not _is_singular_subject(context, distance):
        return False
    if context.get_next() == "that":
        return context.get_next(2) in words.ARTICLES
    return _has_verb_complement(context) or _has_object(context)


def _is_singular_subject(context: Context, distance: int) -> bool:
    """Whether the clause opens with a name, or a determiner and a noun, that ends at `distance`."""
    word = context.get_previous(distance)
    lemmas = get_english_lemmas(word)
    is_noun = word in lemmas.get("NOUN", ()) and "ADJ" not in lemmas
    if is_noun and context.get_previous(distance + 1) in words.ARTICLES | {"this"}:
        return _is_clause_start(context, distance + 2)
    is_proper_noun = word.isalpha() and not lemmas and context.is_previous_capitalized(distance)
    if not is_proper_noun or word in words.DETERMINERS | words.DEMONSTRATIVES | words.PREPOSITIONS:
        return False
    return _is_clause_start(context, distance + 1)


def _is_gerund(context: Context, distance: int) -> bool:
    previous = context.get_previous(distance)
    if previous in ("'m", "'re", "am"):
        return True
    if previous in words.BE and context.get_previous(distance + 1) in words.SUBJECT_PRONOUNS:
        return True
    if previous in words.DETERMINERS:
        return False
    if not words.GERUND_GOVERNORS.isdisjoint(get_english_verb_lemmas(previous)):
        if context.get_next() in words.PREPOSITIONS - {"of"} | words.PARTICLES:
            return True
        return _has_object(context)
    is_governed = (
        previous in words.BE or previous in words.PREPOSITIONS or previous in words.CLAUSE_OPENERS
    )
    is_governed = is_governed or previous in ("after", "before", "about", "while", "when")
    return is_governed and _has_object(context)


def _is_past_verb(context: Context, distance: int) -> bool:
    previous = context.get_previous(distance)
    if (
        previous in ("i", "we", "they", "he", "she", "who")
        or previous in words.HAVE
        or previous in words.BE
    ):
        return True
    return previous not in words.DETERMINERS and _has_object(context)
