import json
import sys
from dataclasses import replace

import pytest
from support import EXAMPLE_POLICY, SENTENCES

from earspan import Commit, EarspanError, InputError, SentenceEnd
from earspan.evaluation import (
    Engine,
    Report,
    System,
    driving,
    evaluate,
    expand,
    load_speech,
    load_text,
    read_log,
)

ENGINE = Engine(threads=1)


def test_lists_in_names_and_lags_are_expanded():
    policies = ["steady", "wait-1,3", "offline", f"{EXAMPLE_POLICY}:threshold=0.5,0.9", "wait-3"]
    names = [system.name.replace(EXAMPLE_POLICY, "own") for system in expand(policies, [2, 4])]
    assert names[:5] == [
        "steady lag=2",
        "steady lag=4",
        "wait-1",
        "wait-3",
        "own:threshold=0.5 lag=2",
    ]
    assert len(names) == 8
    assert [one.name for one in expand(["wait-3"], [2], speech=True, repair=True)] == [
        "wait-3 lag=2",
        "wait-3 lag=2 repair",
    ]


def test_a_sweep_scores_what_separate_streams_write(translator, text, tmp_path):
    corpus = load_text(text, "en", "de")
    systems = expand(["wait-2", "steady", "sentences", "retranslation"], [3])
    report = evaluate(corpus, systems, ENGINE)
    for system in systems[:2]:
        for item, instance in zip(corpus.items, report[system.name].instances, strict=True):
            alone = driving.drive_text(
                translator.stream(3, system.policy), item.pieces, corpus.target
            )
            assert instance.prediction.split() == [word.text for word in alone.words]
    offline, whole, drafts = (
        report[name].scores for name in ("offline", "sentences", "retranslation")
    )
    assert offline["BLEU"] == whole["BLEU"] == drafts["BLEU"] > 20
    assert offline["LAAL"] == whole["LAAL"] == sum(len(one.split()) for one in SENTENCES) / 5
    assert drafts["LAAL shown"] < drafts["LAAL"]
    assert whole["erasure"] == 0 < drafts["erasure"]
    assert report["wait-2"].instances[4].delays[:3] == [2, 3, 4]
    for part in ("data:set@", "models:google-t5/t5-small@", "policy:wait-2", "tok:13a"):
        assert part in report["wait-2"].signature

    report.save(tmp_path / "out")
    with pytest.raises(InputError, match="earlier results"):
        report.save(tmp_path / "out")
    saved = json.loads((tmp_path / "out" / "results.json").read_text())
    assert saved["systems"][1]["differences"]["LAAL"]["high"] < 0
    assert (tmp_path / "out" / "plot.png").read_bytes().startswith(b"\x89PNG")
    (again,) = Report.from_logs([tmp_path / "out" / "01-wait-2" / "instances.log"], "de").results
    assert again.scores.items() <= report["wait-2"].scores.items()


def test_workers_change_nothing(t5, text):
    corpus = load_text(text, "en", "de")
    corpus = replace(corpus, items=[corpus.items[1], corpus.items[3]] * 4)
    one, two = (evaluate(corpus, [System()], ENGINE, workers=count) for count in (1, 2))
    assert one["steady"].instances == two["steady"].instances


def test_an_endless_text_is_cut_back_into_its_sentences(t5, text):
    apart, endless = (
        evaluate(load_text(text, "en", "de", endless=endless), [System()], ENGINE)["steady"]
        for endless in (False, True)
    )
    assert [one.prediction for one in endless.instances] == [
        one.prediction for one in apart.instances
    ]
    assert endless.scores["StreamLAAL"] == pytest.approx(apart.scores["LAAL"], abs=0.3)


def test_speech(manifest):
    report = evaluate(load_speech(manifest, "en", "de"), [System(lag=1.5), System(lag=3)], ENGINE)
    offline, quick, slow = (result.scores for result in report.results)
    assert max(offline["WER"], slow["WER"]) < 15
    assert slow["chrF"] > 70
    assert 0.5 < quick["StreamLAAL"] < slow["StreamLAAL"] < slow["StreamLAAL CA"]
    assert slow["StreamLAAL"] < 3.3


def test_times_beyond_the_recording_are_refused(manifest, tmp_path):
    entry = {
        "audio": str(manifest.with_name("talk.wav")),
        "duration": 9e3,
        "references": {"de": "Ja"},
    }
    (tmp_path / "ms.jsonl").write_text(json.dumps(entry))
    with pytest.raises(InputError, match="in seconds"):
        evaluate(load_speech(tmp_path / "ms.jsonl", "en", "de"), ["steady"], ENGINE)


def test_a_slow_step_delays_the_steps_behind_it(manifest, monkeypatch):

    class Stream:
        def feed(self, samples):
            return [Commit(" Wort", language="de")]

        def finish(self):
            return [SentenceEnd(language="de")]

    clock = iter([0, 2.5, 0, 0.25, 0, 0.25, 0, 0.25])
    monkeypatch.setattr(driving, "perf_counter", lambda: next(clock))
    line, _ = driving.drive_speech(Stream(), [0] * 64_000, load_speech(manifest, "en", "de"), 1)
    assert [tuple(word.written) for word in line.words] == [(1, 3.5), (2, 3.75), (3, 4), (4, 4.25)]


@pytest.mark.parametrize(
    "saved",
    [lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: text.replace("\n", " \n\n")],
)
def test_a_text_as_people_save_it(text, saved):
    clean = load_text(text, "en", "de")
    text.write_text(saved(text.read_text()), encoding="utf-8", newline="")
    assert load_text(text, "EN", "German") == clean


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"One.\n", "1 lines of text"), (b"a\n\nb\nc\nd", "line 2 is empty"), (b"\xe4", "not UTF-8")],
)
def test_a_bad_text_is_refused(text, content, cause):
    text.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_text(text, "en", "de")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "line 2"),
        ("[" * sys.getrecursionlimit() * 20, "line 2"),
        ('{"references": {"de": "Ja"}}', "no 'duration'"),
        ('{"duration": NaN, "references": {"de": "Ja"}}', "not a time"),
        ('{"duration": 1, "audio": "gone.wav", "references": {"de": "Ja"}}', "no file"),
        (
            '{"duration": 1, "audio": "gone.wav", "references": {"fr": "Oui"}}',
            "no English recording",
        ),
    ],
    ids=range(6),
)
def test_a_bad_manifest_or_log_is_refused(tmp_path, line, cause):
    (tmp_path / "bad").write_text(f"\n{line}\n")
    with pytest.raises(EarspanError, match=cause):
        load_speech(tmp_path / "bad", "en", "de")
    with pytest.raises(InputError, match="line 2"):
        read_log(tmp_path / "bad")
