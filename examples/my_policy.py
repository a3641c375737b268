"""A policy of your own.

earspan live - --from en --to de --policy examples/my_policy.py:Confident
earspan eval news.en --from en --to de --policy examples/my_policy.py:Confident:threshold=0.6,0.9
"""


class Confident:
    """Writes the words that the model is sure of, and any that have fallen behind the lag."""

    def __init__(self, threshold=0.8):
        self.threshold = threshold

    def safe_words(self, guess, progress):
        for at, word in enumerate(guess):
            late = progress.read - (progress.written + at) > progress.lag
            if word.probability < self.threshold and not late:
                return at
        return len(guess)
