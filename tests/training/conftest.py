from functools import cache

import pytest
import toy_german
from toy_grammar import TINY, write_corpus

from earspan.training.settings import Settings
from earspan.training.trainer import train


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def dev_pairs(toy_data):
    sides = ((toy_data / f"dev.{code}").read_text("utf-8").splitlines() for code in ("zh", "en"))
    return list(zip(*sides, strict=True))


@pytest.fixture(scope="session")
def toy(toy_data, tmp_path_factory):
    """Trains a recipe once. All but `transformer` start from that, unless `init` is None."""
    root = tmp_path_factory.mktemp("models")

    @cache
    def model(recipe, **options):
        out = root / recipe / "-".join(map(str, ["model", *options.values()]))
        settings = TINY | options
        if recipe != "transformer" and "init" not in options:
            settings = {"steps": 150, "threads": 1, "init": model("transformer")} | options
            settings |= {"batch_tokens": 400} if recipe != "rl" else {}
        train(Settings(recipe, toy_data, "zh", "en", out, **settings))
        return out

    return model


@pytest.fixture(scope="session")
def german_data(tmp_path_factory):
    return toy_german.write_corpus(tmp_path_factory.mktemp("german"))


@pytest.fixture(scope="session")
def german_sources(german_data):
    return (german_data / "dev.de").read_text("utf-8").splitlines()


@pytest.fixture(scope="session")
def german(german_data, tmp_path_factory):
    @cache
    def model(recipe, **options):
        out = tmp_path_factory.mktemp(recipe)
        usual = {"steps": 200, "batch_tokens": 400, "dropout": 0, "threads": 1}
        usual = TINY if recipe == "transformer" else usual | {"init": model("transformer")}
        if recipe == "synst" and "treebank" not in options:
            usual["trees"] = german_data / "trees.ptb"
        train(Settings(recipe, german_data, "de", "en", out, **usual | options))
        return out

    return model
