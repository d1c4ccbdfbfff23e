import numpy as np
import pandas as pd
import pytest

from crowdwise import quality


def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path):
    (tmp_path / "clean.csv").write_text("contributor,item,label,gold\n007,a,Yes,Yes\n7,a,Yes,Yes\n7,b,No,\n")
    messy = "My claims\n\nContributor; Item ;LABEL;Gold\r\n"
    messy += "007;a;Yes;YES\r\n7;a;yes;yes\r\n\r\n7;b;No;NA\r\n8;b;;\r\n"
    (tmp_path / "messy.csv").write_text(messy, encoding="utf-16")
    clean, read = (quality.infer(tmp_path / name) for name in ("clean.csv", "messy.csv"))
    pd.testing.assert_frame_equal(read.items, clean.items)
    assert read.contributors["contributor"].tolist() == ["007", "7"]


def test_a_file_with_no_header_is_item_contributor_label(tmp_path):
    (tmp_path / "crowd.txt").write_text("1\t10\t2\n1\t11\t2\n2\t10\t1\n")
    assert quality.infer(tmp_path / "crowd.txt").items[["item", "label"]].values.tolist() == [
        ["1", "2"],
        ["2", "1"],
    ]


def test_gold_that_pandas_made_a_float_still_matches():
    claims = pd.DataFrame(
        {"contributor": [1, 2, 3], "item": [1, 1, 2], "label": [3, 4, 3], "gold": [3, 3, None]}
    )
    np.testing.assert_array_equal(quality.read_claims(claims).right, [1, 0, np.nan])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": ["agree", "maybe"]}, "row 1, column 'kind': 'maybe'"),
        ({"contributor": ["ann", None]}, "row 1, column 'contributor'"),
        ({"gold": ["x", "y"]}, "row 1, column 'gold'"),
        ({"label": None}, "holds no claims"),
    ],
)
def test_a_mistake_is_named(table, change, message):
    with pytest.raises(quality.InputError, match=message):
        quality.infer(table("ann a x", "bob a y", **change))


def test_an_unknown_attribute_is_refused(table):
    with pytest.raises(quality.InputError, match="cuisin"):
        quality.infer(table("ann a x", attribute="cuisine"), multiple=["cuisin"])


def test_an_export_keeps_votes_but_not_suggestions_copied_later(table):
    claims = table("ann a x", "ann a y", "ann a z agree", round=[0, 1, 1], question="q", simulated=False)
    assert quality.read_claims(claims).frame["label"].tolist() == ["x", "z"]
