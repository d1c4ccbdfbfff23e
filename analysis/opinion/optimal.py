"""Whom `optimal` asks: the people whose answers, taken together, say most about the mean innate answer."""

import numpy as np
from scipy import sparse

from analysis.opinion.deviations import Deviations
from analysis.opinion.dynamics import require_equilibrium, unanchored
from analysis.opinion.optimal_plan import OptimalPlan
from analysis.opinion.selection import best_weights, choose_greedily, improve_by_swaps

MAX_ASKED = 2_000  # A plan holds covariances between all the people in it.
# Supposed standard deviations of the error in the given alphas, with their prior probabilities.
ROUGHNESS = {0.0: 0.5, 0.1: 0.5}
# People are chosen before any answer is read, so for middling conditions.
_DESIGN_ROUGHNESS = 0.05
_DESIGN_NOISE = 0.06
_DESIGN_DRIFT = 0.25
_STAGES = 6
_SHORTLIST_WORK = 1e8  # Candidates times edges.
_SHORTLIST_MOST = 600


def plan_optimal(
    sees: sparse.csr_array, alpha: np.ndarray, budget: int, rounds: int | None, rng: np.random.Generator
) -> OptimalPlan:
    if rounds is None:
        adrift = unanchored(sees, alpha)
        if adrift.all():
            require_equilibrium(adrift)
        # Rough alphas, cut off at 0, can leave a few people with no equilibrium. Theirs count as unknown.
        alpha = np.where(adrift, np.nan, alpha)
    seed = int(rng.integers(2**32))
    nodes = np.arange(len(alpha))
    if (budget := min(budget, MAX_ASKED)) < len(alpha):
        design = Deviations(sees, alpha, rounds, _DESIGN_ROUGHNESS, seed)
        nodes = np.sort(_choose(design, budget, rng))
    covariances, drifts = [], []
    for roughness in ROUGHNESS:
        deviations = Deviations(sees, alpha, rounds, roughness, seed)
        covariances.append(deviations.covariance(nodes))
        drifts.append(deviations.drift[nodes])
    return OptimalPlan(
        "optimal", nodes, np.array([*ROUGHNESS.values()]), np.array(covariances), np.array(drifts)
    )


def _choose(design: Deviations, budget: int, rng: np.random.Generator) -> np.ndarray:
    """Grows a shortlist in stages, each adding those who best make up for what the choice so far lacks."""
    affordable = min(_SHORTLIST_MOST, _SHORTLIST_WORK / (design.dynamics.conform.nnz + design.size))
    length = int(min(design.size, max(1.25 * budget, affordable, 32)))
    drift = _DESIGN_DRIFT * design.drift
    # The jitter breaks ties at random, and not by position in the graph.
    variances = (design.rough_variances() + _DESIGN_NOISE**2) * rng.uniform(1, 1.001, design.size)
    stages = 1 if length == design.size else _STAGES
    shortlist, promise = np.empty(0, dtype=int), 1 / (variances + drift**2)
    blocks, covariance = [], np.empty((0, 0))
    for stage in range(1, stages + 1):
        promise[shortlist] = -1
        added = np.argpartition(promise, -(count := length * stage // stages - len(shortlist)))[-count:]
        shortlist = np.append(shortlist, added)
        blocks.append(np.column_stack([design.loadings(added), drift[added].astype(np.float32)]))
        across = np.vstack([block @ blocks[-1].T for block in blocks])
        covariance = np.hstack([np.vstack([covariance, across[:-count].T]), across])
        covariance[range(-count, 0), range(-count, 0)] += _DESIGN_NOISE**2
        chosen = choose_greedily(
            covariance, min(budget, max(1, int(len(shortlist) / 1.25))) if stage < stages else budget
        )
        if stage < stages:
            nodes, weights = shortlist[chosen], best_weights(covariance, chosen)
            news = 1 - design.covariance_with(nodes, weights) - drift * (weights @ drift[nodes])
            promise = news**2 / variances
    return shortlist[improve_by_swaps(covariance, chosen)]
