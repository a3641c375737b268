"""Fits the judges that the default policy uses, from English sentences alone.

python experiments/fit_judge.py NEWS.en.gz TALKS.en.gz
"""

import argparse
import random
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from safetensors.numpy import save_file

from earspan import Translator
from earspan.evaluation.lines import read_lines
from earspan.policies.judge import FOLDER, GENERAL
from earspan.training.judging import fit_judge
from earspan.training.regret import Regret, examples

TARGETS = {"de": 0.6, "fr": 0.3, "ro": 0.1}


@cache
def translator_to(code: str) -> Translator:
    return Translator("en", code, "google-t5/t5-small", threads=1)


def collect(job: tuple[int, str]) -> list[Regret]:
    seed, line = job
    chance = random.Random(seed)
    (code,) = chance.choices(list(TARGETS), list(TARGETS.values()))
    return list(examples(translator_to(code), line, chance))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path, help="a sentence a line")
    parser.add_argument("--lines", type=int, default=3000, help="in all, shared among the files")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    chance, count = random.Random(0), arguments.lines // len(arguments.files)
    lines = [line for file in arguments.files for line in chance.sample(read_lines(file), count)]
    with ProcessPoolExecutor(arguments.workers) as pool:
        found = [one for many in pool.map(collect, enumerate(lines), chunksize=8) for one in many]
    print(f"{len(found):,} words")
    for name, with_states in ((GENERAL, False), ("t5-small", True)):
        save_file(fit_judge(found, with_states=with_states), FOLDER / f"{name}.safetensors")


if __name__ == "__main__":
    main()
