import os

import pytest

from earspan.files.freshness import Freshness, InputVersion


@pytest.fixture
def paths(tmp_path):
    source, output = tmp_path / "a.txt", tmp_path / "a.de.txt"
    source.write_text("Yes.")
    output.write_text("Ja.")
    return source, output


def check_output(source, output):
    return InputVersion(source).check_output(output)


def test_content_decides_where_there_is_a_record(paths):
    source, output = paths
    InputVersion(source).record_output(output)
    os.utime(output, (0, 0))
    assert check_output(*paths) is Freshness.CURRENT
    source.write_text("No.")
    os.utime(source, (0, 0))
    assert check_output(*paths) is Freshness.REPLACEABLE


def test_an_edited_translation_is_stale_until_it_is_edited_again(paths):
    source, output = paths
    InputVersion(source).record_output(output)
    output.write_text("Jawohl.")
    os.utime(output, (1, 1))
    assert check_output(*paths) is Freshness.CURRENT
    source.write_text("No.")
    assert [check_output(*paths), check_output(*paths)] == [Freshness.STALE] * 2
    output.write_text("Nein.")
    assert check_output(*paths) is Freshness.CURRENT
    source.write_text("Maybe.")
    assert check_output(*paths) is Freshness.STALE


def test_without_a_record_an_older_translation_is_stale(paths):
    assert check_output(*paths) is Freshness.CURRENT
    os.utime(paths[1], (1, 1))
    assert check_output(*paths) is Freshness.STALE


def test_the_translation_of_another_input_is_not_replaced(paths):
    source, output = paths
    InputVersion(source).record_output(output)
    source.with_name("b.txt").write_text("No.")
    assert check_output(source.with_name("b.txt"), output) is Freshness.STALE


def test_an_incomplete_translation_is_replaced(paths):
    InputVersion(paths[0]).record_output(paths[1], is_complete=False)
    assert check_output(*paths) is Freshness.REPLACEABLE
