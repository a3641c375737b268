"""The prefix loop over a set of wait-k models (Zheng et al. 2020)."""

from collections.abc import Sequence

from earspan.decoding.guess import SourcePrefix
from earspan.decoding.policy import Policy, Progress, search_of
from earspan.decoding.prefix import GuessCheck, PrefixLoop, Update
from earspan.decoding.recall import Recall
from earspan.decoding.words import Word
from earspan.languages import Language


class SwitchingLoop(PrefixLoop):
    """Each word comes from the model whose k is nearest to the lag at which it is written."""

    def __init__(
        self, model: Recall, language: Language, *, repair: bool = False, waited: float = 0
    ) -> None:
        super().__init__(model, language, repair=repair, waited=waited)
        self._members = model.members

    def advance(
        self,
        source: SourcePrefix,
        policy: Policy,
        *,
        final: bool = False,
        lag: float = 0,
        check: GuessCheck | None = None,
    ) -> Update:
        kept = before = len(self.committed)
        while True:
            behind = max(self._members) if final else source.read - self._written
            k = self._nearest(behind)
            served = 1  # words until another member takes over
            while served < behind and self._nearest(behind - served) == k:
                served += 1
            self.model = self._members[k]
            update = super().advance(
                source, _Capped(policy, served), final=final, lag=lag, check=check
            )
            kept = min(kept, len(self.committed) - len(update.committed))
            if final or len(update.committed) < served or update.withdrawn:
                return Update(self.committed[kept:], update.draft, before - kept)

    def _nearest(self, behind: float) -> int:
        return min(self._members, key=lambda k: (abs(k - behind), k))


class _Capped:
    def __init__(self, policy: Policy, words: int) -> None:
        self.search = search_of(policy)
        self._policy, self._words = policy, words

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        return min(self._policy.safe_words(guess, progress), self._words)
