"""A toy: German sentences about animals, their English, and the trees of that English.

Some have two translations of different shapes. It says nothing about real text.
"""

import random
from itertools import product
from pathlib import Path

from toy_grammar import write_pairs

ANIMALS = {
    "Katzen": "cats",
    "Hunde": "dogs",
    "Pferde": "horses",
    "Ziegen": "goats",
    "Enten": "ducks",
}
KINDS = {"": "", "alte": "old", "junge": "young", "wilde": "wild"}
VERBS = {
    "schlafen": "sleep",
    "fressen": "eat",
    "spielen": "play",
    "laufen": "run",
    "reisen": "travel",
}
AMOUNTS = [
    ("viel", "(NP (NNS lots))"),
    ("viel", "(NP (DT a) (NN lot))"),
    ("wenig", "(ADVP (RB little))"),
    ("oft", "(ADVP (RB often))"),
]
TIMES = {"": "", "nachts": "at night", "im Winter": "in winter", "im Sommer": "in summer"}
CATS = "Katzen schlafen viel"
GOATS = "Wilde Ziegen spielen im Winter viel"


def sentences() -> list[tuple[str, str, str]]:
    """All that the grammar has: the German, the English and its tree."""
    found = []
    for kind, animal, verb, (amount, phrase), time in product(
        KINDS, ANIMALS, VERBS, AMOUNTS, TIMES
    ):
        *adjective, noun = f"{KINDS[kind]} {ANIMALS[animal]}".strip().capitalize().split()
        subject = "".join(f"(JJ {word}) " for word in adjective) + f"(NNS {noun})"
        when = "(PP (IN {}) (NP (NN {})))".format(*TIMES[time].split()) if time else ""
        tree = f"(S (NP {subject}) (VP (VBP {VERBS[verb]}) {phrase}) {when})"
        german = " ".join(f"{kind.capitalize()} {animal} {verb} {time} {amount}".split())
        english = " ".join(word.rstrip(")") for word in tree.split() if word[0] not in "()")
        found.append((german, english, tree))
    return found


def write_corpus(folder: Path) -> Path:
    """With `trees.ptb` beside the text. The sentences that the examples show are left out."""
    shown = [one for one in sentences() if one[0] not in (CATS, GOATS)]
    random.Random(0).shuffle(shown)
    write_pairs(folder, ("de", "en"), [one[:2] for one in shown])
    (folder / "trees.ptb").write_text("\n".join(tree for *_, tree in shown), encoding="utf-8")
    return folder
