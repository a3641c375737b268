import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from support import DEMO, T5, WHISPER

from earspan import Interpreter, Translator
from earspan.models import hub, store
from earspan.speech.media import Media

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
hub.limit_timeouts()  # some tests download through transformers


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory, pytestconfig):
    """Every run converts its models anew, and leaves the user's cache and choices alone."""
    os.environ["EARSPAN_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    # The kernels' files are named after their source, so runs can share them.
    Path(os.environ["EARSPAN_CACHE"], "kernels").symlink_to(pytestconfig.cache.mkdir("kernels"))
    os.environ["EARSPAN_CONFIG"] = str(tmp_path_factory.mktemp("config"))
    return Path(os.environ["EARSPAN_CACHE"])


@pytest.fixture(scope="session")
def t5():
    return store.load(T5, threads=1)


@pytest.fixture(scope="session")
def whisper():
    return store.load(WHISPER, threads=1)


@pytest.fixture(scope="session")
def translator(t5):
    return Translator("en", "de", threads=1)


@pytest.fixture(scope="session")
def interpreter(t5, whisper):
    return Interpreter("en", ["de"], threads=1)


@pytest.fixture(scope="session")
def talk():
    return np.concatenate(list(Media(str(DEMO))))


@pytest.fixture(scope="session")
def marian(tmp_path_factory):
    from checkpoints import make_marian

    return make_marian(tmp_path_factory.mktemp("marian"))
