"""Generated label sets of many shapes, most of them from models other than the one we fit."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax


def label_set(style, *, items, people, per_item, classes, skew=1.0, rarest=1.0, seed=0):
    """Claims and true labels. `skew` is the Zipf exponent of activity; `rarest` the last class's weight."""
    rng = np.random.default_rng(seed)
    shares = np.geomspace(1, rarest, classes)
    truth = rng.choice(classes, items, p=shares / shares.sum())
    item = np.repeat(np.arange(items), 1 + rng.poisson(per_item - 1, items))
    activity = np.arange(3.0, people + 3) ** -skew
    person = rng.choice(people, len(item), p=activity / activity.sum())
    chances = STYLES[style](rng, truth[item], item, person, people, classes)
    label = (rng.random(len(item))[:, None] > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
    claims = pd.DataFrame({"item": item, "contributor": person, "label": label})
    return claims.drop_duplicates(["item", "contributor"], ignore_index=True), pd.Series(truth)


def _even_errors(true, accuracy, classes):
    return np.where(np.eye(classes)[true] > 0, accuracy[:, None], (1 - accuracy[:, None]) / (classes - 1))


def one_coin(rng, true, item, person, people, classes):
    return _even_errors(true, rng.beta(5, 2.5, people)[person], classes)


def own_matrices(rng, true, item, person, people, classes):
    """Dawid and Skene's own model: every person has an unrelated confusion matrix."""
    tables = rng.gamma(1 + np.eye(classes) * (1 + classes / 2), size=(people, classes, classes))
    return (tables / tables.sum(axis=2, keepdims=True))[person, true]


def spammers(rng, true, item, person, people, classes):
    """Four in ten ignore the item, and have favourite labels."""
    habits = rng.dirichlet(np.full(classes, 0.7), people)
    careful = _even_errors(true, rng.beta(12, 2, people)[person], classes)
    return np.where((rng.random(people) < 0.4)[person, None], habits[person], careful)


def hard_items(rng, true, item, person, people, classes):
    """Items differ in difficulty and in which wrong label tempts, so errors are correlated."""
    clarity = rng.normal(1.6, 0.9, people)[person] * rng.lognormal(0, 0.5, item.max() + 1)[item]
    lure = rng.normal(0, 0.6, (item.max() + 1, classes))[item]
    taste = rng.normal(0, 0.5, (people, classes))[person]
    return softmax(np.eye(classes)[true] * clarity[:, None] + lure + taste, axis=1)


def ordinal(rng, true, item, person, people, classes):
    """A rating scale, read with each person's own shift and noise."""
    seen = true + rng.normal(0, 0.2, item.max() + 1)[item] + rng.normal(0.1, 0.5, people)[person]
    noise = rng.lognormal(-0.7, 0.8, people)[person]
    below = expit((np.arange(classes - 1) + 0.5 - seen[:, None]) / noise[:, None])
    return np.diff(below, prepend=0, append=1, axis=1)


STYLES = {style.__name__: style for style in (one_coin, own_matrices, spammers, hard_items, ordinal)}
SHAPES = {
    "binary, small": {"items": 150, "people": 30, "per_item": 8, "classes": 2, "skew": 0},
    "binary, imbalanced": {"items": 3000, "people": 300, "per_item": 5, "classes": 2, "rarest": 0.15},
    "binary, very sparse": {"items": 4000, "people": 6000, "per_item": 3, "classes": 2, "skew": 0.6},
    "three classes, few people": {"items": 2000, "people": 12, "per_item": 4, "classes": 3, "skew": 0},
    "five classes": {"items": 2500, "people": 180, "per_item": 6, "classes": 5},
    "five, imbalanced": {"items": 1500, "people": 150, "per_item": 5, "classes": 5, "rarest": 0.1},
    "five, very sparse": {"items": 2000, "people": 2500, "per_item": 3, "classes": 5, "skew": 0.7},
    "ten classes": {"items": 1000, "people": 100, "per_item": 5, "classes": 10},
}
