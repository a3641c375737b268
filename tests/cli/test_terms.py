"""Glossaries and required phrases on the command line."""

import csv
import json

import pytest
from commands import PAIR, assert_refused, earspan

pytestmark = pytest.mark.usefixtures("t5")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "terms.csv").write_text("en;de;fr\ncar;Wagen;bagnole\nbus;;\n")
    (tmp_path / "in.txt").write_text("The house is old.\n\n=The car is red.\n")
    return tmp_path


def test_a_file_job_keeps_to_both_and_lists_what_it_forced(folder):
    (folder / "phrases.txt").write_text("Gebäude\tbetagt\n\n\n")
    options = ["--glossary", "terms.csv", "--require-file", "phrases.txt", "--review", "check.csv"]
    code, output, error = earspan("translate", "in.txt", *PAIR, *options, cwd=folder)
    first, empty, last = output.splitlines()
    assert (code, first, empty) == (0, "Das Gebäude ist betagt.", "") and "Wagen" in last
    assert error == "earspan: terms.csv: row 3 lacks a term or its translation; left out\n"
    _, *rows = csv.reader((folder / "check.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row[:3] for row in rows] == [
        ["1", "", "Gebäude"],
        ["1", "", "betagt"],
        ["3", "car", "Wagen"],
    ]
    assert rows[-1][3] == "'=The car is red."


def test_a_phrase_for_the_whole_file_goes_to_its_line(folder):
    text = "The house is old.\nThe car is red.\n"
    _, output, _ = earspan("translate", "-", *PAIR, "--require", "Fahrzeug", text=text)
    assert output == "Das Haus ist alt.\nDas Fahrzeug ist rot.\n"


def test_live_in_two_languages(folder):
    arguments = ["-", "--from", "en", "--to", "de,fr", "--glossary", folder / "terms.csv"]
    _, output, _ = earspan("live", *arguments, text="The car is red.\n")
    assert "Der Wagen" in output and "bagnole" in output


def test_eval_scores_terms(folder):
    terms = [{"source": "car", "target": "Wagen"}]
    line = {"source": "The old car is red.", "reference": "Der alte Wagen ist rot.", "terms": terms}
    (folder / "set.jsonl").write_text(json.dumps(line))
    assert earspan("eval", "set.jsonl", *PAIR, "-o", "out", cwd=folder)[0] == 0
    systems = json.loads((folder / "out" / "results.json").read_bytes())["systems"]
    assert {one["name"]: one["scores"]["term use"] for one in systems} == {
        "offline": 0, "offline glossary": 100, "offline require": 100, "steady lag=4": 0,
        "steady lag=4 glossary": 100,
    }  # fmt: skip
    plain, kept = (one["scores"] for one in systems[:2])
    assert (plain["consistency"], plain["final score"]) == (0, 0) and plain["BLEU"] > 0
    assert (kept["consistency"], kept["final score"]) == (100, kept["BLEU"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--glossary", "none.csv"], "none.csv"),
        (["--glossary", "terms.csv", "--review", "terms.csv"], "is an input file"),
        (["--require-file", "short.txt"], "has 1 lines and the text has 3"),
    ],
)
def test_mistakes(folder, options, cause):
    (folder / "short.txt").write_text("Haus\n")
    assert_refused(earspan("translate", "in.txt", *PAIR, *options, cwd=folder), cause)
