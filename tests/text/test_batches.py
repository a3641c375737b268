from hypothesis import given
from hypothesis import strategies as st

from earspan.text.batches import _length, _lots
from earspan.text.job import Task
from earspan.text.segmenter import SourceWord


@given(st.lists(st.integers(1, 50), max_size=200), st.integers(1, 4))
def test_lots_hold_each_sentence_once_and_are_bounded(lengths, threads):
    tasks = [(None, Task((SourceWord("a" * n, ""),), None)) for n in sorted(lengths)[::-1]]
    lots = list(_lots(tasks, 300, threads))
    assert sorted(id(task) for lot in lots for task in lot) == sorted(map(id, tasks))
    assert all(0 < sum(map(_length, lot)) <= 300 + 2 * 51 for lot in lots)
