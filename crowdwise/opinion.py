"""The opinion model and its samplers, for scripts and notebooks. Needs no Django set-up."""

from crowdwise.shadowing import own_packages

with own_packages():
    from analysis.opinion.dynamics import simulate
    from analysis.opinion.plans import Estimate, Plan
    from analysis.opinion.samplers import METHODS, influence_weights, plan_sample, sample_size_bound
    from surveys.errors import InputError

__all__ = [
    "METHODS",
    "Estimate",
    "InputError",
    "Plan",
    "influence_weights",
    "plan_sample",
    "sample_size_bound",
    "simulate",
]
