"""Target phrases that have no source side, and must appear all the same."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import regex

from earspan.decoding.constraint import Correction
from earspan.decoding.request import Hypothesis, Opening
from earspan.decoding.words import LETTER, Word
from earspan.errors import InputError
from earspan.languages import Language
from earspan.models.protocol import Floats
from earspan.terms.agreement import Rewording, reword
from earspan.terms.entry import distinct
from earspan.terms.genders import FEMININE, MASCULINE, NEUTER, known_gender
from earspan.terms.placement import place
from earspan.terms.usage import find_phrase
from earspan.terms.vectors import WordVectors
from earspan.text.direction import Direction
from earspan.text.gate import Gate
from earspan.text.likeness import DraftVectors, find_words, words_in
from earspan.text.output import Output
from earspan.text.sentence import Sentence
from earspan.text.span import Audit, StandIn
from earspan.text.verbatim import stand_ins

MAX_PHRASES = 200  # for one text
_NAME = regex.compile(r"( ?)(?<![A-Za-z0-9])([XZ]\d+)")
_LEAST_FIT = -25.0  # below this, a log-probability says nothing more
_AT_THE_START = 0.3  # against a phrase in lower case


def check_phrases(phrases: object) -> tuple[str, ...]:
    if isinstance(phrases, str):
        phrases = [phrases]
    if not isinstance(phrases, Iterable):
        raise InputError(f"require is {phrases!r:.40}; give a list of phrases")
    found = distinct(phrases)
    if len(found) > MAX_PHRASES:
        raise InputError(f"a text has {len(found):,} required phrases; give {MAX_PHRASES} at most")
    return tuple(sorted(found))  # so that their order makes no difference


def share_out(
    phrases: Sequence[str], drafts: Sequence[str], direction: Direction, vectors: WordVectors | None
) -> list[tuple[str, ...]]:
    """Gives each phrase to the sentence whose draft has it, or has something most like it."""
    shares: list[tuple[str, ...]] = [()] * len(drafts)
    best = dict.fromkeys(phrases, (-np.inf, 0))
    for at, draft in enumerate(drafts):
        compared = DraftVectors(words_in(draft, vectors), direction, vectors)
        for phrase in phrases:
            if find_phrase(phrase, draft, direction.target):
                score = np.inf
            elif best[phrase][0] < np.inf:
                score = float(compared.likeness(phrase).max())
            else:
                continue
            best[phrase] = max(best[phrase], (score, -at))
    for phrase, (_, at) in best.items():
        shares[-at] += (phrase,)
    return shares


class Phrases:
    """A sentence's phrases as the model writes them: a stand-in for each word that it cannot."""

    def __init__(self, phrases: Sequence[str], sentence: Sentence) -> None:
        self._language = sentence.direction.target
        self.supplied: dict[str, None] = {}  # those that had to be forced
        self.names: dict[str, str] = {}  # the word for each stand-in
        self._used = " ".join([sentence.text, sentence.masked.shown, *phrases]).upper()
        names = (name for name in stand_ins() if name not in self._used)
        self.typed = {self._written(phrase, sentence, names): phrase for phrase in phrases}

    def _written(self, phrase: str, sentence: Sentence, names: Iterator[str]) -> str:
        for span in sentence.masked.spans:
            if isinstance(span, StandIn) and find_phrase(span.original, phrase, self._language):
                phrase = phrase.replace(span.original, span.forced, 1)
        if sentence.direction.spells(phrase):
            return phrase
        words = phrase.split(" ")
        for at, word in enumerate(words):
            if not sentence.direction.spells(word):
                words[at] = next(names)
                self.names[words[at]] = word
        return " ".join(words)

    def restore(self, text: str) -> str:
        if self.names:
            unused = dict(self.names)

            def word(name: regex.Match[str]) -> str:
                """A second copy is dropped, and so is a name that the model made up after it."""
                if name[2] in unused:
                    return name[1] + unused.pop(name[2])
                return name[0] if name[2] in self._used else ""

            text = _NAME.sub(word, text)
        for phrase in self.typed.values():
            # The last resort, where there was nothing to translate or the model ran out of room.
            if not find_phrase(phrase, text, self._language):
                text += self._language.space + phrase
                self.supplied[phrase] = None
        return text


def _agreeing(before: str, phrase: str, replaced: str, language: Language) -> Rewording | None:
    """A phrase may be a plural, so only a German noun that we know changes its article."""
    singular = (MASCULINE, FEMININE, NEUTER)
    known = all(
        noun.istitle() and known_gender(noun) in singular
        for noun in (phrase.split(" ")[0], replaced)
    )
    if language.code == "de" and not known:
        return None
    return reword(
        before,
        phrase,
        language,
        known_gender if language.code == "de" else lambda _: None,
        replaced,
    )


class Required:
    """A `Constraint` that adds the phrases to a gate. It forces the first that is missing where the
    draft is most like it. The model writes on from there, and the others are placed again."""

    def __init__(self, gate: Gate, phrases: Phrases, vectors: WordVectors | None) -> None:
        self._gate, self._phrases, self._vectors = gate, phrases.typed, vectors
        self._supplied = phrases.supplied
        self._corrections = 2 * len(phrases.typed)

    def committable(self, guess: Sequence[Word], wanted: int) -> int:
        return 0  # any word may yet give way to a phrase

    def correct(self, settled: Hypothesis, hypothesis: Hypothesis) -> Correction | None:
        output, found = self._gate.examine(settled, hypothesis)
        own = self._first_missing(output, found, hypothesis) if self._corrections else None
        if theirs := self._gate.correct_examined(output, found, own[1].keep if own else None):
            return theirs
        if not own:
            return None
        self._corrections -= 1
        self._supplied[self._phrases[own[0]]] = None
        return own[1]

    def _first_missing(
        self, output: Output, found: Audit, draft: Hypothesis
    ) -> tuple[str, Correction] | None:
        text, direction = output.text, output.direction
        present = {one: find_phrase(one, text, direction.target) for one in self._phrases}
        missing = [phrase for phrase, where in present.items() if not where]
        if not missing:
            return None
        words = list(find_words(text, self._vectors, output.starts[0]))

        def is_free(phrase: int, word: int) -> bool:
            start, end = words[word].span()
            others = [
                one[:2]
                for one in found.rendered
                if text[one.start : one.end] not in missing[phrase]
            ]
            others += filter(None, present.values())
            return not any(left < end and start < right for left, right in others)

        places = {}
        if words:
            sizes = [len(words_in(self._phrases[phrase], self._vectors)) for phrase in missing]
            places = place(self._scores(output, draft, words, missing), sizes, is_free)
        first = min(places, key=places.__getitem__, default=0)
        offset = words[places[first]].start() if places else output.end_of_words()
        phrase = output.cased(missing[first], offset)
        end = words[min(places[first] + sizes[first], len(words)) - 1].end() if places else offset
        options = [phrase]
        replaced = words[places[first]][0] if places else ""
        reworded = _agreeing(text[:offset], phrase, replaced, direction.target)
        free = reworded and all(
            not one or one[1] <= reworded.start or one[0] >= offset for one in present.values()
        )
        if reworded and free and reworded.start >= output.starts[0]:
            offset, options = reworded
        keep = output.cut_at(offset)[0]
        forced = [output.putting(option, offset)[1] for option in options]
        piece, opening = direction.model.tokenizer.piece, direction.opening_after(phrase)
        opening = opening.both(
            Opening(lambda token: piece(token)[:1] not in (b"/", b"_", b"-"), opening.fallback)
        )
        return missing[first], Correction(
            keep, forced, opening, rejoin=max(output.token_at(end) - keep, 0)
        )

    def _scores(
        self, output: Output, draft: Hypothesis, words: list[regex.Match[str]], missing: list[str]
    ) -> list[Floats]:
        direction, texts = output.direction, [word[0] for word in words]
        model, firsts = direction.model, [output.token_at(word.start()) for word in words]
        states = np.array([draft.steps[at].state for at in firsts])
        # A token's log-probability is its logit less this, which the chosen token gives away.
        chosen = np.einsum("dw,dw->d", states, model.embed([draft.tokens[at] for at in firsts]))
        normaliser = chosen - np.array([draft.steps[at].score for at in firsts], np.float32)
        scores, compared = [], DraftVectors(texts, direction, self._vectors)
        for phrase in missing:
            typed = self._phrases[phrase]
            own = [direction.first_token(word) for word in words_in(typed, self._vectors)]
            fit = np.einsum("pw,dw->pd", model.embed(own), states) - normaliser
            scores.append(compared.likeness(typed, np.clip(fit, _LEAST_FIT, 0)))
            if phrase[0].islower() and not LETTER.search(output.text, 0, words[0].start()):
                scores[-1][0] -= _AT_THE_START
        return scores
