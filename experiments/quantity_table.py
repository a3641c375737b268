"""Counts the generated sentences whose quantities keep their value, offline and live.

python experiments/quantity_table.py --templates test --count 400 --seed 1
"""

import argparse

from quantity_cases import DEV_TEMPLATES, TEST_TEMPLATES, find_changed, generate_cases

from earspan import Translator
from earspan.events import Commit


def translate_live(translator: Translator, sentence: str, lag: float) -> str:
    stream = translator.stream(lag=lag)
    events = [event for word in sentence.split() for event in stream.feed(f"{word} ")]
    return "".join(event.text for event in events + stream.finish() if isinstance(event, Commit))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--templates", choices=["dev", "test"], default="test")
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--lag", type=float, default=4)
    arguments = parser.parse_args()
    templates = DEV_TEMPLATES if arguments.templates == "dev" else TEST_TEMPLATES
    cases = generate_cases(templates, arguments.count, arguments.seed)
    sentences = [case.sentence for case in cases]
    for language in ("de", "fr"):
        translator = Translator("en", language, threads=1)
        results = {
            "offline": translator.translate_all(sentences),
            "live": [translate_live(translator, sentence, arguments.lag) for sentence in sentences],
        }
        for mode, translations in results.items():
            failure_count = 0
            for case, translation in zip(cases, translations, strict=True):
                if changed := find_changed(case, translation, language):
                    failure_count += 1
                    print(f"  {', '.join(changed)}: {case.sentence} -> {translation}")
            print(f"{language} {mode}: {len(cases) - failure_count} of {len(cases)} preserved")


if __name__ == "__main__":
    main()
