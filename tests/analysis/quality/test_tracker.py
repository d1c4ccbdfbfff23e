import pandas as pd

from crowdwise import quality


def test_a_replay_uses_nothing_from_the_future(crowd):
    claims = crowd.claims.sort_values("time")[:900]
    whole = quality.replay(claims.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(whole[:500], quality.replay(claims[:500]))


def test_gold_counts_from_the_row_that_brings_it(table):
    replayed = quality.replay(table("ann a x", "bob a x", gold=[None, "y"]))
    assert replayed["probability"][0] > 0.5
    assert replayed["decision"][1] == "rejected"


def test_batches_give_the_same_result_as_one_table(crowd):
    claims, tracker = crowd.claims.sort_values("time")[:400], quality.Tracker()
    parts = [tracker.add(claims[start : start + 57]) for start in range(0, 400, 57)]
    pd.testing.assert_frame_equal(pd.concat(parts), quality.replay(claims))


def test_new_claims_are_weighed_by_the_track_record(labelled, table):
    history, _ = labelled([0.97, 0.9, 0.9, 0.55, 0.55])
    tracker = quality.Tracker(history)
    tracker.add(pd.DataFrame({"contributor": [3, 4, 0], "item": 999, "label": [0, 0, 1]}))
    assert tracker.values.query("item == 999").set_index("label")["decision"]["1"] == "accepted"


def test_later_claims_credit_or_discredit_an_earlier_one(table):
    tracker = quality.Tracker()
    tracker.add(table("ann a x", "bob a y"))
    before = tracker.contributors["quality"]
    tracker.add(table("cy a X", "di a x"))
    change = tracker.contributors["quality"] - before
    assert change[0] > 0 > change[1]


def test_it_stays_close_to_the_full_inference(crowd):
    claims, tracker = crowd.claims[crowd.claims["item"] < "place-2"], quality.Tracker()
    tracker.add(claims)
    both = tracker.values.merge(quality.infer(claims).values, on=["item", "attribute", "label"])
    assert (both["probability_x"] - both["probability_y"]).abs().mean() < 0.06
