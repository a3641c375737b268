"""The work on one complete sentence: its request, its repairs and its result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from earspan.decoding.constraint import Constraint, OldPath
from earspan.decoding.drafters import LookupDrafter
from earspan.decoding.request import Hypothesis
from earspan.decoding.scoring import followed
from earspan.decoding.words import spell
from earspan.models.phrases import with_phrases
from earspan.terms.matching import Finder
from earspan.terms.usage import find_phrase
from earspan.terms.vectors import WordVectors
from earspan.text.editing import edits_of, phrase_tokens
from earspan.text.required import Phrases, Required
from earspan.text.segmenter import SourceWord
from earspan.text.sentence import Sentence
from earspan.text.span import Term
from earspan.text.translation import Forced, SkippedTerm, Translation

_SAME_TOKENS = 5  # after a revised term; by then, the words that agree with it are written


class Task(NamedTuple):
    words: tuple[SourceWord, ...]
    finder: Finder | None
    phrases: tuple[str, ...] = ()


class Job:
    def __init__(self, task: Task, sentence: Sentence, *, patient: bool) -> None:
        """A `patient` job does not force a term, since revising the source reads better."""
        self.task, self.sentence, self._patient = task, sentence, patient
        self.phrases = Phrases(task.phrases, sentence)
        self.gate = sentence.constraint([], patient=patient)
        self.gate.names = self.phrases.names
        self.request = sentence.request
        if (model := sentence.direction.model.description).separator is not None:
            source = with_phrases(model, sentence.tokens, self.constraint_tokens())
            self.request = replace(self.request, source=source)
        if drafter := sentence.direction.drafter_for(sentence.masked.shown):
            self.request = replace(self.request, drafter=drafter)
        self.found: Hypothesis | None = None  # by an earlier search of the same source
        self.old_path: OldPath | None = None  # of the source before its revision

    def constraint(self, vectors: WordVectors | None) -> Constraint:
        return Required(self.gate, self.phrases, vectors) if self.task.phrases else self.gate

    def constraint_tokens(self) -> list[list[int]]:
        texts = [*self.phrases.typed, *(term.forced for term in self.sentence.masked.terms)]
        return phrase_tokens(self.sentence.direction, texts)

    def edited(self, draft: Hypothesis, vectors: WordVectors | None) -> Hypothesis:
        """If it lacks a phrase or a term. All that the gate guards is then kept as a phrase."""
        sentence, direction = self.sentence, self.sentence.direction
        if not self.task.phrases and not sentence.masked.terms:
            return draft
        output, found = self.gate.examine(Hypothesis(), draft)
        terms = [span for span in found.missing if isinstance(span, Term)]
        typed = self.phrases.typed
        lacking = [one for one in typed if not find_phrase(one, output.text, direction.target)]
        if not terms and not lacking:
            return draft
        self.gate.supplied += terms
        self.phrases.supplied |= dict.fromkeys(typed[one] for one in lacking)
        phrases = [*typed, *(span.forced for span in sentence.masked.spans if span.forced)]
        _, tokens = edits_of(direction, sentence.tokens, output.text, phrases, vectors)
        return followed(direction.model, self.request, tokens)

    def revised(self, hypothesis: Hypothesis) -> Job | None:
        misses = self.sentence.misses([], hypothesis) if self._patient else []
        if not misses:
            return None
        *_, sentence = (miss.revise() for miss in misses)
        job = Job(self.task, sentence, patient=False)
        if job.request.source == self.request.source:
            job.found, job.phrases = hypothesis, self.phrases
        else:
            drafter = LookupDrafter(hypothesis.tokens, sentence.copyable)
            job.request = replace(job.request, drafter=drafter)
            job.old_path = job._resuming(self.sentence, hypothesis, misses[-1].at + 1)
        return job

    def _resuming(self, earlier: Sentence, hypothesis: Hypothesis, start: int) -> OldPath:
        sentence, rest = self.sentence, hypothesis.after(start)
        steps = [
            step._replace(attention=sentence.spread(earlier.pool(step.attention)))
            for step in rest.steps
        ]

        def has_terms(output: Sequence[int]) -> bool:
            text = "".join(spell(sentence.direction.model.tokenizer, output))
            return all(term.accepts(text) for term in sentence.masked.terms if term.repaired)

        return OldPath(replace(rest, steps=steps), start, _SAME_TOKENS, has_terms)

    def result(self, hypothesis: Hypothesis) -> Translation:
        sentence = self.sentence
        pieces = spell(sentence.direction.model.tokenizer, hypothesis.tokens)
        text = self.phrases.restore(sentence.masked.render("".join(pieces), final=True))
        repairs = {term.match: term.forced for term in self.gate.supplied} | sentence.ledger.repairs
        forced = [Forced(match.entry.source, form) for match, form in sorted(repairs.items())]
        forced += (Forced("", phrase) for phrase in self.phrases.supplied)
        skipped = [
            SkippedTerm(match.entry.source, reason)
            for match, reason in sorted(sentence.ledger.skipped.items())
        ]
        return Translation(text, tuple(forced), tuple(skipped))
