"""The first-claim classifier on planted data and, given the real-data folder, on the truthfulness claims.

python benchmarks/quality_newcomers.py [DATA_FOLDER]
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from crowdwise import quality


def one_claim_each(count, rng):
    """Claims whose chance of being right has four crosses, beside idle, skewed and gappy columns."""
    table = pd.DataFrame(
        {
            "contributor": np.arange(count),
            "item": rng.integers(count // 3, size=count),
            "contributor_age": rng.integers(18, 75, count),
            "contributor_region": rng.integers(12, size=count),
            "contributor_device": rng.choice(["phone", "desktop", "tablet"], count),
            "contributor_idle": rng.normal(size=count),
            "claim_seconds": rng.lognormal(2, 1, count),
            "claim_local": rng.choice(["yes", "no"], count),
            "claim_idle": rng.choice(list("abcdefgh"), count),
        }
    )
    table["item_category"] = (category := rng.integers(6, size=count)[table["item"]]).astype(str)
    table["item_category"] = "kind " + table["item_category"]
    table["item_popularity"] = rng.normal(size=count)[table["item"]]
    age, local = (table["contributor_age"] - 46) / 16, table["claim_local"] == "yes"
    region = table["contributor_region"].to_numpy()
    planted = expit(
        0.3 * age
        + 0.4 * (np.log(table["claim_seconds"]) - 2)
        + 0.6 * local
        + np.sin(region) / 3
        + age * np.array([0.8, -0.8, 0, 0.4, -0.4, 0])[category]
        + 0.5 * age * table["item_popularity"]
        + 1.2 * (local & (table["contributor_device"] == "phone"))
        - 1.5 * ((region < 3) & (category < 2))
    )
    table["contributor_region"] = "region " + table["contributor_region"].astype(str)
    table.loc[rng.random(count) < 0.1, "contributor_idle"] = np.nan
    table["gold"] = rng.integers(2, size=count)[table["item"]]
    table["label"] = np.where(rng.random(count) < planted, table["gold"], 1 - table["gold"])
    return table, planted


def against_planted():
    print("One claim per contributor, scored on 50,000 fresh claims (mean of 3 seeds)")
    for count in (2_000, 5_000, 20_000, 200_000):
        rows = []
        for seed in range(3):
            rng = np.random.default_rng(seed)
            claims, _ = one_claim_each(count, rng)
            started = time.process_time()
            model = quality.train_newcomers(claims, seed=seed).model
            seconds = time.process_time() - started
            fresh, planted = one_claim_each(50_000, rng)
            right, scored = fresh["label"] == fresh["gold"], model.scored(fresh.drop(columns="gold"))
            aucs = [roc_auc_score(right, score) for score in (planted, scored["probability"])]
            rows.append([*aucs, right[scored["trusted"]].mean(), seconds])
        best, ours, precision, seconds = pd.DataFrame(rows).mean()
        print(
            f"  {count:>7,} claims: AUC {ours:.4f}, planted {best:.4f}, gap {best - ours:.4f}; "
            f"precision at the 90% threshold {precision:.3f}; {seconds:.1f} s"
        )


def decided(result, truth):
    """On questions without gold: those accepted, their precision, and the most that keep 90% precision."""
    items = result.items.merge(truth, on=["item", "attribute"], suffixes=("", "_true"))
    items = items.sort_values("probability", ascending=False)
    right = (items["label"] == items["label_true"]).to_numpy()
    accepted = right[items["decision"] == "accepted"]
    precise = np.flatnonzero(np.cumsum(right) >= 0.9 * np.arange(1, len(right) + 1))
    return len(accepted), accepted.mean(), precise[-1] + 1 if len(precise) else 0


def with_and_without_the_prior():
    print("The generated example, where most people make one or two claims (mean of 3 seeds)")
    rows = []
    for seed in range(3):
        crowd = quality.example(seed=seed)
        claims, training = crowd.claims, quality.train_newcomers(crowd.claims, seed=seed)
        open_questions = claims.loc[claims["gold"].isna(), ["item", "attribute"]].drop_duplicates()
        truth = crowd.truth.merge(open_questions)
        established = claims.groupby("contributor")["item"].transform("size") > 2
        flat = np.where(established, np.nan, training.judged["right"].mean())
        results = {
            "ignoring people with one or two claims": quality.infer(claims[established]),
            "one flat prior": quality.infer(claims, prior=flat),
            "the learned prior": quality.infer(claims, prior=training.model.prior(claims)),
        }
        rows += [(name, len(truth), *decided(result, truth)) for name, result in results.items()]
    columns = ["newcomers", "questions", "accepted", "precision", "most at 90% precision"]
    print(pd.DataFrame(rows, columns=columns).groupby("newcomers", sort=False).mean().round(3).to_string())


def truthfulness(folder):
    print("Truthfulness claims, contributors held out (seeds 0 to 4)")
    runs = [quality.train_newcomers(folder / "truthfulness_claims.csv", seed=seed) for seed in range(5)]
    print(pd.concat(run.metrics for run in runs).round(3).to_string(index=False))
    print(pd.concat(run.ablation for run in runs).groupby("features", sort=False).mean().round(3))
    print("Thresholds for 90% precision:", [run.model.threshold for run in runs])


if __name__ == "__main__":
    against_planted()
    with_and_without_the_prior()
    if len(sys.argv) > 1:
        truthfulness(Path(sys.argv[1]))
