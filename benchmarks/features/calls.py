"""The notebook API, on data that is already in memory."""

import time
from functools import cache, partial

import numpy as np

from benchmarks.features.files import CLAIMS, CROWD, EDGES
from benchmarks.features.timing import Feature, once
from benchmarks.live.players import require
from crowdwise import opinion, quality


def features(files):
    for name, size, prepare, result in [*_opinion(files), *_quality(files)]:
        yield Feature("Python", name, size, partial(_measure, prepare, result))


def _measure(prepare, result):
    """`prepare` gives the call with its arguments made, and `result` picks what must not be empty."""
    call = prepare()
    return once(lambda: require(len(result(call())), "it gave nothing"), time.process_time)


def _opinion(files):
    def on_graph(function, *more, **options):
        return lambda: partial(function, files.graph, files.alpha, *more, **options)

    def analyze():
        return partial(opinion.analyze, files.planted.answers, edges=files.planted.edges)

    def write():
        return partial(opinion.write_results, analyze()(), "written")

    yield "opinion.analyze", CROWD, analyze, lambda found: found.alpha
    yield "opinion.write_results", CROWD, write, lambda page: page.read_text()
    yield "opinion.simulate", EDGES, lambda: on_graph(opinion.simulate, 100 * files.alpha)(), _itself
    yield "opinion.influence_weights", EDGES, on_graph(opinion.influence_weights), _itself
    yield "opinion.sample_size_bound", EDGES, on_graph(opinion.sample_size_bound, 0.1), range
    for method in opinion.METHODS:
        yield f"opinion.plan_sample, {method}", EDGES, on_graph(opinion.plan_sample, method=method), _estimate


def _quality(files):
    def on_claims(function, *more):
        return lambda: partial(function, files.crowd.claims, *more)

    def demographics():
        return partial(quality.demographics, files.crowd.claims, files.crowd.population)

    def ten_more():
        return partial(quality.Tracker(files.crowd.claims[:-10]).add, files.crowd.claims[-10:])

    train = cache(lambda: quality.train_newcomers(files.crowd.claims))
    for name, prepare, result in [
        ("infer", on_claims(quality.infer), lambda inferred: inferred.items),
        ("majority_vote", on_claims(quality.majority_vote), _itself),
        ("karger_oh_shah", on_claims(quality.karger_oh_shah), _itself),
        ("replay", on_claims(quality.replay), _itself),
        ("Tracker.add, ten claims", ten_more, _itself),
        ("train_newcomers", lambda: files.crowd and train, lambda training: training.held_out),
        ("NewcomerModel.score", lambda: on_claims(train().model.score)(), _itself),
        ("acceptance_by_group", lambda: partial(quality.acceptance_by_group, train()), _itself),
        ("demographics", demographics, lambda found: found.comparison),
        ("audience", on_claims(quality.audience), lambda found: found.features),
    ]:
        yield f"quality.{name}", CLAIMS, prepare, result


def _itself(result):
    return result


def _estimate(plan):
    return [value for value in [plan.estimate(plan.nodes % 7.0).value] if np.isfinite(value)]
