"""`Translator`, the public face of text translation."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

from earspan.decoding.recall import Recall
from earspan.errors import InputError
from earspan.languages import find_language
from earspan.models import catalogue, store
from earspan.models.description import EDITOR_FOLDER, VECTORS_FILE, Description, Precision
from earspan.models.protocol import Model
from earspan.models.tags import translation_tag
from earspan.policies import Policy, find_policy
from earspan.policies.names import policy_for
from earspan.terms.glossary import Glossary, Terms, as_glossary
from earspan.terms.matching import Finder
from earspan.terms.vectors import WordVectors
from earspan.text.batches import Method, Settings
from earspan.text.chunks import Chunked, chunked
from earspan.text.direction import Direction
from earspan.text.editing import Edits, edits_of
from earspan.text.faithfulness.calibration import calibrate_direction
from earspan.text.faithfulness.pivot_copies import mask_copies, merge_reports
from earspan.text.pivot import Ticketing, Tickets
from earspan.text.relay import RelayStream
from earspan.text.required import check_phrases
from earspan.text.segmenter import check_sentence
from earspan.text.stream import DirectStream, TextStream
from earspan.text.translation import Translation
from earspan.text.whole import Order, translate_texts

_SHARED_PREFIXES = 100  # more than all but the longest lines have words
type Glossaries = Glossary | Terms | Sequence[Glossary | Terms | None] | None


class Translator:
    """Translates text from one language into another. Threads can share one.

    `model` is a hub name or a folder; by default the catalogue chooses. `threads` bounds the
    compute that a call uses. `vectors` is a fastText file that helps to place required phrases.
    `drafter` is a faster model, whose guesses speed up single sentences and change no result.
    `device` is "cpu", or "cuda" or "cuda:N" for a GPU.
    """

    def __init__(
        self,
        source: str,
        target: str,
        model: str | Path | None = None,
        threads: int | None = None,
        *,
        precision: Precision = "int8",
        device: str = "cpu",
        vectors: str | Path | None = None,
        drafter: str | Path | None = None,
    ) -> None:
        self._vectors = None if vectors is None else WordVectors(vectors)
        self.source, self.target = find_language(source), find_language(target)
        self._shared: dict[Model, Recall] = {}
        lanes = store.thread_count(threads) if device == "cpu" else 1

        def directions(name: str | Path | None) -> Iterator[Direction]:
            for leg in catalogue.route(self.source, self.target, name):
                loaded = store.load(leg.model, threads, precision, device=device)
                tag = translation_tag(loaded.description, leg.source, leg.target)
                editor = None
                if loaded.description.points:
                    beside = store.part_of(leg.model, f"{EDITOR_FOLDER}/config.json")
                    editor = (
                        store.load(beside.parent, threads, precision, device=device)
                        if beside
                        else None
                    )
                yield Direction(loaded, leg.source, leg.target, tag, None, editor, lanes)

        self.directions = list(map(calibrate_direction, directions(model)))
        if not self._vectors and (last := self.models[-1]).points:
            own = store.part_of(last.name, VECTORS_FILE)
            self._vectors = WordVectors(own) if own else None
        if drafter is not None:
            if len(self.directions) > 1 or self.models[0].parallel:
                raise InputError(
                    "a drafter helps one model that writes token by token; "
                    "name such a model, or leave the drafter out"
                )
            self.directions = [replace(self.directions[0], drafter=next(directions(drafter)))]

    @property
    def models(self) -> list[Description]:
        return [direction.model.description for direction in self.directions]

    def translate(
        self,
        text: str,
        glossary: Glossary | Terms | None = None,
        require: Iterable[str] = (),
        beam: int = 1,
        *,
        method: Method = "repair",
    ) -> str:
        """Any amount of text. Line breaks, tabs and indentation stay where they are.

        The phrases in `require` appear in the result. `method` is how they and the glossary's terms
        get there: by `repair`, or by constrained beam search, `grid` or `dba`.
        """
        return self.translate_all([text], glossary, beam, require=[require], method=method)[0]

    def translate_all(
        self,
        texts: Iterable[str],
        glossary: Glossaries = None,
        beam: int = 1,
        *,
        require: Iterable[Iterable[str]] | None = None,
        method: Method = "repair",
    ) -> list[str]:
        """What `translate` gives for each text, in order, and several times faster.

        `require` has a list of phrases for each text. `glossary` too may be a list.
        """
        reviewed = self.review(texts, glossary, beam, require=require, method=method)
        return [translation.text for translation in reviewed]

    def review(
        self,
        texts: Iterable[str],
        glossary: Glossaries = None,
        beam: int = 1,
        *,
        require: Iterable[Iterable[str]] | None = None,
        method: Method = "repair",
    ) -> list[Translation]:
        """As `translate_all`, with each text's forced terms and untranslated sentences."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise InputError("translate_all takes a list of texts; for one text, use translate")
        texts, settings = list(texts), Settings(beam, method, self._vectors)
        if isinstance(glossary, Sequence) and not isinstance(glossary, str):
            finders = list(map(self._finder, _one_each(glossary, texts, "glossary")))
        else:
            finders = [self._finder(glossary)] * len(texts)
        lists = [()] * len(texts) if require is None else _one_each(require, texts, "require")
        if any(isinstance(phrases, str) for phrases in lists) and len(texts) > 1:
            raise InputError('require takes a list for each text, such as [["a", "b"], []]')
        phrases = list(map(check_phrases, lists))
        if len(self.directions) > 1:
            return self._review_by_pivot(texts, finders, phrases, settings)
        orders = list(map(Order, texts, finders, phrases, strict=True))
        return translate_texts(self.directions[0], orders, settings)

    def _review_by_pivot(
        self,
        texts: list[str],
        finders: Sequence[Finder | None],
        phrases: list[tuple[str, ...]],
        settings: Settings,
    ) -> list[Translation]:
        first, second = self.directions
        tickets = Tickets()
        issuers = {finder: finder and Ticketing(finder, tickets) for finder in finders}
        orders = [Order(text, issuers[finder]) for text, finder in zip(texts, finders, strict=True)]
        intermediates = translate_texts(first, orders, Settings(settings.beam))
        orders = [
            Order(mask_copies(intermediate, tickets), tickets, required)
            for intermediate, required in zip(intermediates, phrases, strict=True)
        ]
        finals = translate_texts(second, orders, settings)
        return list(map(merge_reports, intermediates, finals, strict=True))

    def chunks(self, sentence: str, use: str | Sequence[str] | None = None) -> Chunked:
        """A SynST model's translation, with the chunks that it planned or that it is to `use`,
        such as "NP1 VP3"."""
        return chunked(self.directions[0], sentence, use)

    def edits(self, sentence: str, require: Iterable[str], draft: str | None = None) -> Edits:
        """How the editor of a `restricted` model rewrites a draft, round by round. By default the
        draft is the translation without the phrases."""
        direction, phrases = self.directions[-1], check_phrases(require)
        if not direction.editor or len(self.directions) > 1:
            name = direction.model.description.name
            raise InputError(f"{name} has no editor; give a model from `earspan train restricted`")
        if not phrases:
            raise InputError("no phrase is required; give one or more")
        source = direction.tokens(check_sentence(sentence))
        draft = self.translate(sentence) if draft is None else check_sentence(draft)
        return edits_of(direction, source, draft, phrases, self._vectors)[0]

    def _finder(self, glossary: Glossary | Terms | None) -> Finder | None:
        chosen = as_glossary(glossary)
        return None if chosen is None else chosen.matcher(self.source, self.target)

    def stream(
        self,
        lag: float = 4,
        policy: Policy | str | None = None,
        glossary: Glossary | Terms | None = None,
        *,
        repair: bool = False,
    ) -> TextStream:
        """Live translation `lag` source words behind, or as `policy` decides.

        A trained model has a policy of its own, which is the default.
        With `repair`, a slower check may correct what was committed, in a `Repair` event.
        """
        chosen = None if policy is None else find_policy(policy)
        last = self.directions[-1]
        first, *second = (
            DirectStream(
                direction,
                self._shared.get(direction.model) or Recall(direction.model),
                lag,
                policy_for(direction.model, chosen),
                repair=repair and direction is last,
            )
            for direction in self.directions
        )
        stream: TextStream = first
        if second:
            stream = RelayStream(first, second[0], lag, (self.source, self.target))
        stream.glossary = glossary
        return stream

    def sharing(self) -> Translator:
        """A copy, for one thread, whose streams reuse each other's work on the same sentence."""
        twin = copy(self)
        twin._shared = {one.model: Recall(one.model, _SHARED_PREFIXES) for one in self.directions}
        return twin


def _one_each[Item](items: Iterable[Item], texts: Sequence[str], name: str) -> list[Item]:
    listed = list(items) if isinstance(items, Iterable) else []
    if len(listed) != len(texts):
        raise InputError(
            f"{name} has {len(listed)} items for {len(texts)} texts; give one for each"
        )
    return listed
