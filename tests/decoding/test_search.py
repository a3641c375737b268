from dataclasses import replace
from statistics import fmean

import pytest
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DEMO_TEXT, SENTENCES, T5

from earspan.decoding.beam import beam_search
from earspan.decoding.drafters import LookupDrafter
from earspan.decoding.greedy import greedy_search
from earspan.decoding.loops import looped_tokens
from earspan.decoding.request import Opening, Request
from earspan.models import store


def request(model, text, **options):
    tag = model.description.tags.get("en>de", [])
    source = [*tag, *model.tokenizer.encode(text), model.description.end_token]
    return Request(source, [model.description.start_token], **{"limit": 80} | options)


@pytest.fixture(scope="module")
def plain(t5):
    return greedy_search(t5, [request(t5, SENTENCES[0])])[0].tokens


def test_greedy_search_in_float32_matches_transformers():
    import torch

    model = store.load(T5, threads=1, precision="float32")
    reference = transformers.T5ForConditionalGeneration.from_pretrained(T5)
    requests = [request(model, text) for text in SENTENCES]
    for asked, found in zip(requests, greedy_search(model, requests), strict=True):
        expected = reference.generate(torch.tensor([asked.source]), max_new_tokens=80)
        assert found.tokens == expected[0, 1:-1].tolist()


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 25), st.integers(1, 32_000)), max_size=4))
def test_no_draft_changes_the_result(t5, plain, mistakes):
    draft = [dict(mistakes).get(at, token) for at, token in enumerate([*plain, 5, 5])]
    (found,) = greedy_search(t5, [request(t5, SENTENCES[0], drafter=LookupDrafter(draft))])
    assert found.tokens == plain


def test_a_good_draft_saves_steps(t5, plain):
    calls = []

    class Counting(LookupDrafter):
        def propose(self, source, prefix):
            calls.append(len(prefix))
            return super().propose(source, prefix)

    greedy_search(t5, [request(t5, SENTENCES[0], drafter=Counting(plain))])
    assert len(calls) <= len(plain) / 4


@pytest.mark.parametrize("search", [greedy_search, lambda *arguments: beam_search(*arguments, 3)])
def test_forced_prefix_opening_and_limit(t5, plain, search):
    asked = request(t5, SENTENCES[0], prefix=plain[:3])
    other = Opening(lambda token: token != plain[3], fallback=3)
    free, steered, short = search(
        t5, [asked, replace(asked, opening=other), replace(asked, limit=5)]
    )
    assert free.tokens[0] == plain[3] != steered.tokens[0]
    assert len(short.tokens) == 2
    assert len(free.tokens) == len(free.steps) > 10


def test_beam_search_finds_likelier_output_and_ignores_its_batch(t5):
    requests = [request(t5, text + ".") for text in DEMO_TEXT.split(". ")[:6]]
    beams = beam_search(t5, requests, 4)
    assert [one.tokens for one in beams] == [
        beam_search(t5, [one], 4)[0].tokens for one in requests
    ]

    def likelihood(found):
        return sum(fmean(step.score for step in one.steps) for one in found)

    assert likelihood(beams) > likelihood(greedy_search(t5, requests))


def test_a_loop_is_judged_against_the_source():
    varied, repeating = (Request(source, [0], 99) for source in ([1, 2, 3], [1, 7, 7, 7, 7, 2]))
    assert looped_tokens([9, 4, 5, 4, 5], varied) == 0
    assert looped_tokens([9, 4, 5, 4, 5, 4, 5], varied) == 4
    assert looped_tokens([4] * 5, repeating) == 0
    assert looped_tokens([4] * 6, repeating) == 5


@pytest.mark.parametrize("search", [greedy_search, lambda *arguments: beam_search(*arguments, 2)])
def test_a_model_that_only_loops_gets_no_loop_out(marian, search):
    model = store.load(marian, threads=1)
    requests = [request(model, text) for text in SENTENCES]
    unchecked = search(model, [replace(one, repeats=99) for one in requests])

    def loops(found):
        return any(
            looped_tokens(one.tokens[:end], asked)
            for one, asked in zip(found, requests, strict=True)
            for end in range(1, len(one.tokens) + 1)
        )

    assert loops(unchecked)
    assert not loops(search(model, requests))
