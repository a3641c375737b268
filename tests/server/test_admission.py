"""Which rooms and speakers a loaded server accepts. The load is set, not measured."""

from contextlib import ExitStack, closing

import pytest

from earspan.server.limits import Refusal
from earspan.server.turns import Turns


@pytest.fixture
def turns(monkeypatch):
    monkeypatch.setattr("earspan.server.turns.time", type("Clock", (), {"monotonic": lambda: 0}))
    with closing(Turns(2, None)) as turns:
        yield turns


def saturate_workers(turns):
    turns._count(10.0 * turns.workers)
    assert turns.load >= 1


def test_load_refuses_a_speaker_only_if_every_worker_has_a_talk(turns):
    with turns.admitted():
        saturate_workers(turns)
        with turns.admitted():
            turns.check_room()  # a room without a speaker costs nothing
            with pytest.raises(Refusal, match="full"), turns.admitted():
                pass


def test_the_load_of_a_finished_talk_is_not_charged_to_later_ones(turns):
    with turns.admitted():
        saturate_workers(turns)
    with ExitStack() as stack:
        for _ in range(12):
            stack.enter_context(turns.admitted())
        with pytest.raises(Refusal, match="full"):
            turns.check_room()
