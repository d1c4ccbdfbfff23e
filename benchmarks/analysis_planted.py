"""Alpha and the debiased mean against planted values: python -m benchmarks.analysis_planted [--runs N]"""

import argparse

import pandas as pd
from tqdm import tqdm

from analysis.opinion.findings import analyze
from benchmarks.planted_sessions import plant

CASES = {
    "no noise": {"noise": 0},
    "noise 5%": {},
    "noise 5%, only final answers": {"finals_only": True},
    "noise 30%": {"noise": 0.3},
    "noise 10%, alpha varies by 0.15": {"noise": 0.1, "wobble": 0.15},
    "log-normal answers": {"lognormal": True},
    "no correlation with alpha": {"correlation": 0},
    "one round": {"rounds": 1},
    "two questions": {"questions": 2},
    "12 people": {"people": 12},
}


def measure(seed, finals_only=False, **design):
    planted = plant(seed, **design)
    found = analyze(planted.finals_only(0) if finals_only else planted.answers, edges=planted.edges)
    means = found.estimates.assign(innate_mean=planted.innate_means().to_numpy())[
        : 1 if finals_only else None
    ]
    alphas = found.alpha.assign(planted=planted.alpha)
    return {
        "alpha error": (alphas["alpha"] - alphas["planted"]).abs().median(),
        "alpha coverage": alphas["planted"].between(alphas["low"], alphas["high"]).mean(),
        "plain error": (means["final_mean"] - means["innate_mean"]).abs().mean(),
        "debiased error": (means["debiased_mean"] - means["innate_mean"]).abs().mean(),
        "debiased coverage": means["innate_mean"].between(means["low"], means["high"]).mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    seeds = range(1000, 1000 + parser.parse_args().runs)
    rows = {
        name: pd.DataFrame([measure(seed, **case) for seed in seeds]).mean()
        for name, case in tqdm(CASES.items(), disable=None)
    }
    table = pd.DataFrame(rows).T
    print(table.assign(gain=table["plain error"] / table["debiased error"]).round(3).to_string())


if __name__ == "__main__":
    main()
