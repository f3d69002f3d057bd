"""Which columns are taken for a survey's design."""

import numpy as np
import pytest

from softmax_lab.schema.survey import survey_columns
from softmax_lab.tables import Table

RNG = np.random.default_rng(0)
AMOUNTS, CODES = RNG.uniform(40, 900, 60).round(1), RNG.integers(1, 5, 60)


def roles(amounts=(), codes=()):
    return dict(survey_columns(Table.of("", dict.fromkeys(amounts, AMOUNTS) | dict.fromkeys(codes, CODES))))


@pytest.mark.parametrize(
    ("weight", "unit", "stratum"),
    [
        ("WTMEC2YR", "SDMVPSU", "SDMVSTRA"),
        ("_LLCPWT", "_PSU", "_STSTR"),
        ("Sampling weight", "Primary sampling unit", "Stratum"),
        ("weight", "psu", "strata"),
        ("final_weight", "cluster_id", "stratum_id"),
    ],
)
def test_a_design_is_found_in_its_usual_spellings(weight, unit, stratum):
    assert roles([weight, "age"], [unit, stratum]) == {weight: "weights", unit: "cluster", stratum: "strata"}


@pytest.mark.parametrize(
    ("amounts", "codes"),
    [(["weight"], []), (["wt", "birth_weight"], ["cluster"]), (["final_weight"], []), ([], ["stratum"]), (["psu"], [])],
)
def test_names_with_an_everyday_meaning_are_left_alone(amounts, codes):
    assert roles(amounts, codes) == {}


def test_a_body_weight_stays_a_predictor_in_a_survey():
    assert roles(["weight", "pweight"], ["psu"]) == {"pweight": "weights", "psu": "cluster"}
    assert roles(["weight", "height"], ["psu"]) == {"psu": "cluster"}
