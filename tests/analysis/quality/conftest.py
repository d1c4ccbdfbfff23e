import numpy as np
import pandas as pd
import pytest

from crowdwise import quality


@pytest.fixture(scope="session")
def crowd():
    return quality.example(4000, seed=1)


@pytest.fixture(scope="session")
def training(crowd):
    return quality.train_newcomers(crowd.claims)


@pytest.fixture
def labelled():
    """Makes plain labels from people of the given accuracies. Returns the claims and the true labels."""

    def make(accuracies, items=300, classes=2, seed=0):
        rng = np.random.default_rng(seed)
        truth = rng.integers(classes, size=items)
        item, person = np.divmod(np.arange(items * len(accuracies)), len(accuracies))
        wrong = rng.random(len(item)) >= np.array(accuracies)[person]
        label = (truth[item] + wrong * rng.integers(1, classes, len(item))) % classes
        return pd.DataFrame({"contributor": person, "item": item, "label": label}), truth

    return make


@pytest.fixture
def table():
    """Makes claims from lines such as 'ann cafe 555 agree'."""

    def make(*lines, **columns):
        rows = [[*line.split(), "suggestion"][:4] for line in lines]
        return pd.DataFrame(rows, columns=["contributor", "item", "label", "kind"]).assign(**columns)

    return make
